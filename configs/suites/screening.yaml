# Query strategies, replayed on the six Cohen reviews.
data: cohen2006
seeds: [0, 1, 2]
recipes:
  - set: {strategy: relevance}
  - set: {strategy: uncertainty}
  - set: {strategy: uncertainty-review}
  - set: {strategy: random}
