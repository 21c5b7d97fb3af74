# The track's own tasks 1 and 2.
data: tac2018
recipes:
  - tac2018/label-tagger
  - {recipe: tac2018/label-tagger-base, seeds: [0, 1, 2]}
