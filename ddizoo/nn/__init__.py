"""Layers that several architectures share."""

from ddizoo.nn.encoder import Encoder
from ddizoo.nn.noise import EmbeddingNoise, GaussianNoise
from ddizoo.nn.pooling import Pooling, PoolingKind, masked_max, masked_mean
from ddizoo.nn.wordpieces import Wordpieces

__all__ = [
    "EmbeddingNoise",
    "Encoder",
    "GaussianNoise",
    "Pooling",
    "PoolingKind",
    "Wordpieces",
    "masked_max",
    "masked_mean",
]
