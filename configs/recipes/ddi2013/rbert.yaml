model:
  class_path: rbert
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    blind: true
    pairs_per_sentence: 21
    batch_size: 32
    lr: 1.0e-4
    head_lr: 5.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
data: ddi2013
trainer:
  max_epochs: 3
