model:
  class_path: abstract-transformer
  init_args:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    lr: 5.0e-5
data: pubmed-pool
trainer:
  max_epochs: 3
