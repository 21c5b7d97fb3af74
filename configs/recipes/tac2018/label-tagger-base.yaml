# Trains on 21 of the 22 labels. One label cannot choose among epochs, so only the last is validated.
model:
  class_path: label-tagger
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    link_names: true
    shared_negatives: false
    auxiliary_per_epoch: 1600
    batch_size: 16
    lr: 7.0e-5
    head_lr: 2.0e-3
    mention_weight: 1.0
    swap_names: 0.4
    average_epochs: 2.0
    min_likelihood: 0.3
    code_margin: 0.0
data:
  class_path: tac2018
  init_args: {nlm180: true, validation_fraction: 0.05}
trainer:
  max_epochs: 10
  check_val_every_n_epoch: 10
