# From the raw sentences of the relation test set to its interactions.
data: ddi2013
recipes:
  - ddi2013/ddi-small
  - ddi2013/ddi-base
  - ddi2013/pipeline-distilled
  - ddi2013/pipeline-base-distilled
