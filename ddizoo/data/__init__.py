"""Corpora as LightningDataModules. They yield records and know no tokenizer."""

from ddizoo.data.base import Corpus, Split
from ddizoo.data.download import fetch
from ddizoo.data.entities import EntityCorpus
from ddizoo.data.relations import ALL_TASKS, RelationCorpus

__all__ = ["ALL_TASKS", "Corpus", "EntityCorpus", "RelationCorpus", "Split", "fetch"]
