model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    batch_size: 16
    lr: 5.0e-5
    head_lr: 5.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data: ddi2013
trainer:
  max_epochs: 8
