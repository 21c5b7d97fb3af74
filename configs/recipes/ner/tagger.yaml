# DrugBank has four times MedLine's sentences and is far easier, so an epoch draws only some of them.
model:
  class_path: tagger
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    lr: 2.0e-4
    head_lr: 1.0e-3
    sentences_per_source: 1500
    swap_names: 0.3
    min_likelihood: 0.5
    type_odds: {drug_n: 10.0}
data: ddi2013-ner
trainer:
  max_epochs: 6
