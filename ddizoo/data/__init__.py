"""Corpora as LightningDataModules. They yield records and know no tokenizer."""

from ddizoo.data.base import Corpus, Split
from ddizoo.data.download import fetch
from ddizoo.data.entities import EntityCorpus
from ddizoo.data.relations import ALL_TASKS, RelationCorpus
from ddizoo.data.retrieval import RetrievalCorpus

__all__ = ["ALL_TASKS", "Corpus", "EntityCorpus", "RelationCorpus", "RetrievalCorpus", "Split", "fetch"]
