# The first model of ddi-base's cascade.
model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    lora_rank: 16
    batch_size: 32
    head_lr: 7.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data:
  class_path: ddi2013
  init_args: {model_labelled: labelled/shipped.jsonl, model_labelled_per_epoch: 4000}
trainer:
  max_epochs: 6
