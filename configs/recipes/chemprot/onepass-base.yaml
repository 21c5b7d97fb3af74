model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    batch_size: 16
    lr: 8.0e-5
    head_lr: 8.0e-4
    positive_weight: 1.5
    label_smoothing: 0.05
    average_epochs: 0.5
data:
  class_path: chemprot
  init_args: {validation_documents: 100}
trainer:
  max_epochs: 2
