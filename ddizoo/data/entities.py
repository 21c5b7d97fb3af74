"""The base of corpora whose mentions are to be found."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from ddizoo.data.base import Corpus, Split
from ddizoo.formats import RECORD_SUFFIXES, semeval
from ddizoo.formats.sources import sources
from ddizoo.metrics.entities import typed_scores, untyped_scores
from ddizoo.metrics.report import Report, align
from ddizoo.records import Document
from ddizoo.sentences import with_sentences

ANY_TYPE = "drug"
"""The type of a name in untyped data, and of a mention that has none."""


class EntityCorpus(Corpus):
    """Base of corpora for the `entities` task. A subclass supplies `read`.

    Args:
        typed: Whether a name's type is learnt and scored. A model that finds no types turns it off.
    """

    task = "entities"
    untyped_names: ClassVar[tuple[str, ...]] = ()
    """The types that count as names when types are left out. By default all do."""
    as_organisers: ClassVar[bool] = False
    """See `typed_scores`."""

    def __init__(self, *, typed: bool = True, **options: Any) -> None:
        super().__init__(**options)
        self.typed = typed
        if self.task == "entities":
            self.measure = "strict F1" if typed else "untyped F1"
        self._given: dict[Split, list[Document]] = {}

    @property
    def labels(self) -> list[str]:
        return sorted({str(mention.type) for document in self.documents("train") for mention in document.mentions})

    def documents(self, split: Split) -> list[Document]:
        """Only the training documents keep their mentions."""
        if split not in self._given:
            bare = (replace(d, relations=[], pairs=None) for d in self.gold(split))
            shown = (self.learnt(d) if split == "train" else replace(d, mentions=[]) for d in bare)
            self._given[split] = [with_sentences(document) for document in shown]
        return self._given[split]

    def learnt(self, document: Document) -> Document:
        """With the mentions and types that count."""
        kept = (m for m in document.mentions if self.typed or not self.untyped_names or m.type in self.untyped_names)
        return replace(document, mentions=[replace(m, type=(self.typed and m.type) or ANY_TYPE) for m in kept])

    def read_predictions(self, path: str, split: Split) -> list[Document]:
        source = next(sources(path, (*RECORD_SUFFIXES, ".txt")))
        if source.suffix in RECORD_SUFFIXES or path == "-" or source.beside(".ann"):
            return super().read_predictions(path, split)
        return (semeval.read_mentions if self.task == "entities" else semeval.read_pairs)(source, self.gold(split))

    def workload(self, split: Split) -> tuple[int, str]:
        return sum(len(document.sentence_spans()) for document in self.documents(split)), "sentences"

    def score(self, split: Split, predicted: Sequence[Document]) -> Report:
        gold = [
            replace(d, mentions=[replace(m, type=m.type or ANY_TYPE) for m in d.mentions]) for d in self.gold(split)
        ]
        predicted = align(gold, predicted, same_text=True)
        untyped = untyped_scores(gold, predicted, self.untyped_names)
        if not self.typed:
            return untyped
        report = typed_scores(gold, predicted, self.as_organisers)
        report.scores |= {"untyped_f1": untyped.scores["f1"], "untyped": untyped.scores["sources"]}
        return report
