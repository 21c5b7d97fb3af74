# Classifiers on one drug review, ACEInhibitors, which has few relevant abstracts to learn from.
data: cohen2006
recipes:
  - set: {model: svm}
  - set: {model: logreg}
  - {recipe: retrieval/abstract-transformer, set: {data: cohen2006, trainer.max_epochs: 2}}
