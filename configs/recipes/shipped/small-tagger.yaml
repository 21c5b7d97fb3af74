# The tagger of ddi-small.
model:
  class_path: tagger
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    lora_rank: 16
    batch_size: 32
    head_lr: 2.0e-3
    sentences_per_source: 4000
    swap_names: 0.3
    min_likelihood: 0.5
    type_odds: {drug_n: 3.0}
data:
  class_path: ddi2013
  init_args: {model_labelled: labelled/shipped.jsonl, model_labelled_per_epoch: 4000}
trainer:
  max_epochs: 8
