# The small checkpoint. benchmarks/ship.sh trains its parts first.
model:
  class_path: pipeline
  init_args:
    entities: runs/ddi2013-shipped/small-tagger/seed-0
    relations: runs/ddi2013-shipped/small-onepass/seed-0
data: ddi2013
