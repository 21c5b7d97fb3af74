"""The base of corpora whose given mentions are paired and classified."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ddizoo.data.base import Corpus, Split
from ddizoo.data.filtering import filter_pairs, filtering_cost
from ddizoo.formats import SUFFIXES, semeval
from ddizoo.formats.sources import sources
from ddizoo.metrics.relations import RelationScores, types_of
from ddizoo.metrics.report import Report, align, headline
from ddizoo.pairs import candidate_ids
from ddizoo.records import Document

SOURCE_FIGURES = ("f1", "precision", "recall", "detection_f1", "pairs")


class RelationCorpus(Corpus):
    """Base of corpora for the `relations` task. A subclass supplies `read`.

    Args:
        filter_negatives: Keep pairs of one drug with itself, and of drugs in one list, from the model.
            They count as predicted negative.
    """

    task = "relations"
    measure = "micro-F1"
    directed = False

    def __init__(self, *, filter_negatives: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.filter_negatives = filter_negatives
        self._filtered: dict[Split, list[Document]] = {}

    def model_arguments(self) -> dict[str, Any]:
        return super().model_arguments() | {"directed": self.directed}

    def documents(self, split: Split) -> list[Document]:
        if not self.filter_negatives:
            return self.gold(split)
        if split not in self._filtered:
            self._filtered[split] = [filter_pairs(document) for document in self.gold(split)]
        return self._filtered[split]

    def read_predictions(self, path: str, split: Split) -> list[Document]:
        source = next(sources(path, (*SUFFIXES, ".txt")))
        if source.suffix in SUFFIXES or path == "-":
            return super().read_predictions(path, split)
        return semeval.read(source, self.gold(split))

    def workload(self, split: Split) -> tuple[int, str]:
        return sum(len(candidate_ids(document)) for document in self.gold(split)), "pairs"

    def facts(self) -> dict[str, Any]:
        if not self.filter_negatives:
            return {}
        return {f"filter on {s}": filtering_cost(self.gold(s), self.documents(s)) for s in sorted(self._filtered)}

    def score(self, split: Split, predicted: Sequence[Document]) -> Report:
        gold = self.gold(split)
        predicted = align(gold, predicted)
        types = types_of(gold, predicted)

        def measured(
            documents: Sequence[Document], source: str | None = None, candidates_only: bool = False
        ) -> tuple[dict[str, Any], list[list[list[int]]]]:
            metric = RelationScores(types, self.directed, candidates_only)
            both = zip(documents, predicted, strict=True)
            counts = [metric.add(g, p) for g, p in both if source in (None, str(g.meta.get("source")))]
            return metric.scores(), counts

        scores, by_type = measured(gold)
        counts = np.array(by_type) if self.measure == "macro-F1" else np.sum(by_type, axis=1, keepdims=True)
        scores["f1"] = float(headline(counts.sum(0)))
        if len(origins := sorted({str(document.meta.get("source")) for document in gold})) > 1:
            parts = {source: measured(gold, source)[0] for source in origins}
            scores["sources"] = {source: {key: part[key] for key in SOURCE_FIGURES} for source, part in parts.items()}
        if self.filter_negatives:
            filtered = measured(self.documents(split), candidates_only=True)[0]
            scores |= {f"filtered_{key}": filtered[key] for key in ("f1", "macro_f1_with_negative", "pairs")}
        return Report(scores, counts.tolist())
