model:
  class_path: label-tagger
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    auxiliary_per_epoch: 1200
    batch_size: 12
    lr: 1.5e-4
    head_lr: 2.0e-3
    mention_weight: 1.0
    swap_names: 0.4
    average_epochs: 2.0
    min_likelihood: 0.3
data:
  class_path: tac2018
  init_args: {nlm180: true}
trainer:
  max_epochs: 10
