model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    batch_size: 16
    lr: 1.0e-4
    head_lr: 1.0e-3
    positive_weight: 2.0
    label_smoothing: 0.05
data: ddi2013
trainer:
  max_epochs: 8
