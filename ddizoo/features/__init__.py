"""Featurisers: from sentences and their pairs to arrays."""

from ddizoo.data.batching import Batch, Example
from ddizoo.features.labelwise import LabelFeaturiser
from ddizoo.features.pairwise import PairFeaturiser
from ddizoo.features.sentence import Sentence
from ddizoo.features.sentencewise import SentenceFeaturiser
from ddizoo.features.tagging import PlainWordFeaturiser, TokenFeaturiser
from ddizoo.features.wordwise import WordFeaturiser, blinded_words

__all__ = [
    "Batch",
    "Example",
    "LabelFeaturiser",
    "PairFeaturiser",
    "PlainWordFeaturiser",
    "Sentence",
    "SentenceFeaturiser",
    "TokenFeaturiser",
    "WordFeaturiser",
    "blinded_words",
]
