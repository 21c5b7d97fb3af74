# The parts of the shipped checkpoints, sized for two cores. benchmarks/ship.sh runs them in their order.
data: ddi2013
recipes:
  - shipped/base-tagger
  - shipped/base-rbert
  - shipped/base-onepass
  - shipped/base-cascade
  - shipped/small-tagger
  - shipped/small-onepass
