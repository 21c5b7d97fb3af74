# Task 9.1's own measure.
data: ddi2013-ner
recipes:
  - ner/tagger
  - recipe: ner/tagger
    name: tagger-base
    seeds: [0, 1]
    set: {model.encoder: sentence-transformers/all-mpnet-base-v2, model.lr: 6.0e-5, trainer.max_epochs: 4}
