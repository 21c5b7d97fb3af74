# The shipped checkpoint: a tagger and onepass, each a LoRA adapter on MiniLM.
model:
  class_path: pipeline
  init_args:
    entities:
      model: tagger
    relations:
      model: onepass
      model.lora_rank: 16
      model.head_lr: 1.0e-3
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      model.average_epochs: 1.0
      trainer.max_epochs: 10
data: ddi2013
