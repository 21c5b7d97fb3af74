# The transformer trains on fewer random abstracts, which suits a CPU.
data: pubmed-pool
recipes:
  - retrieval/svm
  - retrieval/logreg
  - {recipe: retrieval/abstract-transformer, set: {data.train_sizes: [150, 100, 150], trainer.max_epochs: 2}}
