# The active-learning paper's stems and selection of terms.
model:
  class_path: svm
  init_args: {stem: true, min_std: 0.03}
data: pubmed-pool
