# DDI-2013 with a small encoder, within reach of a laptop.
data: ddi2013
seeds: [0, 1, 2]
recipes:
  - ddi2013/onepass
  - {recipe: ddi2013/rbert, seeds: [0]}
