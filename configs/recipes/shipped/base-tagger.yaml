# The tagger of ddi-base.
model:
  class_path: tagger
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    lora_rank: 8
    head_lr: 1.0e-3
    sentences_per_source: 2500
    swap_names: 0.3
    min_likelihood: 0.5
    type_odds: {drug_n: 3.0}
data: ddi2013
trainer:
  max_epochs: 4
