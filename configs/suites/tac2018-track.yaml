# The track's own tasks 1 and 2.
data: tac2018
seeds: [0, 1, 2]
recipes:
  - tac2018/label-tagger
  - recipe: tac2018/label-tagger
    name: label-tagger-base
    set: {model.encoder: sentence-transformers/all-mpnet-base-v2, model.lr: 6.0e-5}
