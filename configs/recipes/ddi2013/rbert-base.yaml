model:
  class_path: rbert
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    blind: true
    namesakes: true
    pairs_per_sentence: 21
    batch_size: 32
    lr: 4.0e-5
    head_lr: 2.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data: ddi2013
trainer:
  max_epochs: 4
