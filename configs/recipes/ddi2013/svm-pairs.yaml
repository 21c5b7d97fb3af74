model:
  class_path: svm-pairs
  init_args: {c: 2.0, positive_weight: 2.0}
data:
  class_path: ddi2013
  init_args: {filter_negatives: true}
