"""The base of corpora whose documents are relevant or not."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from ddizoo.data.base import Corpus, Split
from ddizoo.metrics.report import Report, align
from ddizoo.metrics.retrieval import score_documents
from ddizoo.records import Document

SPLITS: tuple[Split, ...] = ("train", "validation", "test")


def shuffled(documents: Iterable[Document], seed: object) -> list[Document]:
    """In an order that depends on the ids and the seed alone."""
    return sorted(documents, key=lambda document: hashlib.sha256(f"{seed} {document.id}".encode()).digest())


class RetrievalCorpus(Corpus):
    """Base of corpora for the `retrieval` task. A subclass supplies `read`, with each `label` 1 or 0."""

    task = "retrieval"
    measure = "F1"

    @property
    def labels(self) -> list[str]:
        return ["relevant"]

    def pools(self) -> dict[str, list[Document]]:
        """The labelled pools on which screening is replayed, by name."""
        return {"all": [document for split in SPLITS for document in self.gold(split)]}

    def workload(self, split: Split) -> tuple[int, str]:
        return len(self.gold(split)), "abstracts"

    def documents(self, split: Split) -> list[Document]:
        return [replace(d, meta={}, label=d.label if split == "train" else None) for d in self.gold(split)]

    def score(self, split: Split, predicted: Sequence[Document]) -> Report:
        return score_documents(self.gold(split), align(self.gold(split), predicted))


class GivenDocuments(RetrievalCorpus):
    """Documents in memory, which serve as every split."""

    def __init__(self, documents: Sequence[Document], **options: Any) -> None:
        super().__init__(**options)
        self.given = documents

    def read(self, split: Split) -> Sequence[Document]:
        return self.given
