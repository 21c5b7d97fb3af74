# Two models on the embedded sample, to show that everything runs.
data: sample
seeds: [0]
recipes:
  - set: {model: onepass, model.batch_size: 4, trainer.max_epochs: 8}
  - set: {model: rbert, model.blind: true, model.batch_size: 4, trainer.max_epochs: 8}
