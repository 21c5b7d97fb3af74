# The classifier of ddi-small.
model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    lora_rank: 16
    batch_size: 32
    head_lr: 1.2e-3
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data:
  class_path: ddi2013
  init_args: {model_labelled: labelled/shipped.jsonl, model_labelled_per_epoch: 6000}
trainer:
  max_epochs: 10
