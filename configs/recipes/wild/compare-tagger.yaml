# For comparing encoders on validation data. See docs/results.md.
model:
  class_path: tagger
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    max_length: 192
    batch_size: 32
    lr: 6.0e-5
    head_lr: 1.0e-3
    swap_names: 0.3
    min_likelihood: 0.5
    average_epochs: 1.0
data:
  class_path: wild
  init_args:
    sentences: {in_vivo: 1200, in_vitro: 1200, off_topic: 2500}
trainer:
  max_epochs: 3
