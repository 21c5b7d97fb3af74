# Task 9.1's own measure.
data: ddi2013-ner
recipes:
  - {recipe: ner/tagger, seeds: [0, 1, 2]}
  - recipe: ner/tagger
    name: tagger-base
    set: {model.encoder: sentence-transformers/all-mpnet-base-v2, model.lr: 6.0e-5, trainer.max_epochs: 4}
