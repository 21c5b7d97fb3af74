"""Word vectors: train them with word2vec, and read the ones that a model needs."""
