# The shipped checkpoint: a tagger and onepass, each a LoRA adapter on MiniLM.
model:
  class_path: pipeline
  init_args:
    entities:
      model: tagger
      model.lora_rank: 16
      model.head_lr: 1.5e-3
      model.sentences_per_source: 2500
      model.swap_names: 0.3
      model.type_odds: {drug_n: 10.0}
      trainer.max_epochs: 6
    relations:
      model: onepass
      model.lora_rank: 16
      model.head_lr: 1.0e-3
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      model.average_epochs: 1.0
      trainer.max_epochs: 10
data: ddi2013
