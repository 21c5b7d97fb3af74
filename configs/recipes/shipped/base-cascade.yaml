# The classifier of ddi-base. Only its threshold and its calibration are fitted.
model:
  class_path: cascade
  init_args:
    first: runs/ddi2013-shipped/base-onepass/seed-0
    second: runs/ddi2013-shipped/base-rbert/seed-0
data: ddi2013
