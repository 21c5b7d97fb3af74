# Also learns from the model-labelled sentences that benchmarks/label.sh writes.
model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    batch_size: 64
    lr: 2.5e-4
    head_lr: 1.0e-3
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data:
  class_path: ddi2013
  init_args: {model_labelled: labelled/ddi2013.jsonl}
trainer:
  max_epochs: 16
