"""Corpora as LightningDataModules. They yield records and know no tokenizer."""

from ddizoo.data.base import Corpus, Split
from ddizoo.data.download import fetch
from ddizoo.data.relations import RelationCorpus

__all__ = ["Corpus", "RelationCorpus", "Split", "fetch"]
