# For comparing encoders on validation data. See docs/results.md.
model:
  class_path: onepass
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    max_length: 256
    batch_size: 32
    lr: 7.0e-5
    head_lr: 7.0e-4
    positive_weight: 1.5
    label_smoothing: 0.05
    average_epochs: 1.0
data:
  class_path: wild
  init_args:
    sentences: {off_topic: 400}
trainer:
  max_epochs: 4
