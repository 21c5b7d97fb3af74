"""The `relations` task: classify pairs of given mentions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from ddizoo.data.batching import Batch, Example
from ddizoo.errors import DdizooError
from ddizoo.features import Sentence
from ddizoo.pairs import Pair, candidates
from ddizoo.precision import Precision
from ddizoo.records import Document, Relation
from ddizoo.tasks.base import Task

IGNORED = -100


class RelationModel(Task):
    """Base of relation classifiers. Set `self.featuriser`, and let `forward` map a batch to [pairs, self.classes].

    `batch["real"]` [examples, pairs] marks the pairs that are not padding; `forward` returns those, row by row.

    Args:
        directed: Whether head and tail differ, which the data tells the model.
        crowd_discount: A pair's loss is divided by the number of pairs in its example to this power,
            so that one long list of drugs does not swamp a batch.
        pairs_per_sentence: For a per-pair model, the most pairs of one sentence in an epoch, drawn anew each time.
        positive_weight: The weight of an interaction in the loss, against 1 for a negative pair.
        label_smoothing: The share of each target that is spread over all classes.
    """

    task = "relations"
    featuriser: Callable[[Sequence[Sentence]], Iterable[Example]]

    def __init__(
        self,
        *,
        directed: bool = False,
        crowd_discount: float = 0.5,
        pairs_per_sentence: int | None = None,
        positive_weight: float = 1.0,
        label_smoothing: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.directed, self.crowd_discount, self.examples_per_group = directed, crowd_discount, pairs_per_sentence
        self.positive_weight, self.label_smoothing = positive_weight, label_smoothing
        self.classes = 1 + len(self.labels) * (2 if directed else 1)
        """No interaction, then the labels, then the labels from the later mention to the earlier."""

    def sentences(self, documents: Sequence[Document]) -> tuple[list[Sentence], NDArray[np.int64]]:
        """The sentences that have pairs, and for each pair's number its (document, mention, mention) indices."""
        sentences: list[Sentence] = []
        keys: list[tuple[int, int, int]] = []
        for index, document in enumerate(documents):
            members: dict[int, list[int]] = {}
            for number, mention in enumerate(document.mentions):
                members.setdefault(document.sentence_of(mention), []).append(number)
            for (start, end), pairs in candidates(document).items():
                first, last = (document.sentence_of(document.mentions[m]) for m in pairs[0])
                inside = sorted(m for sentence in range(first, last + 1) for m in members.get(sentence, ()))
                mentions = [document.mentions[m] for m in inside]
                sentences.append(
                    Sentence(
                        text=document.text[start:end],
                        spans=[[(a - start, b - start) for a, b in mention.spans] for mention in mentions],
                        names=[mention.text.casefold() for mention in mentions],
                        pairs=np.searchsorted(inside, pairs),
                        numbers=np.arange(len(keys), len(keys) + len(pairs)),
                    )
                )
                keys += [(index, *pair) for pair in pairs]
        return sentences, np.array(keys, np.int64).reshape(-1, 3)

    def examples(self, documents: Sequence[Document], training: bool) -> list[Example]:
        sentences, keys = self.sentences(documents)
        examples = list(self.featuriser(sentences)) if sentences else []
        covered = np.concatenate([example["pair"] for example in examples] or [keys[:0, 0]])
        if not np.array_equal(np.sort(covered), np.arange(len(keys))):
            raise DdizooError(f"the featuriser of {type(self).__name__} must put each pair into exactly one example")
        columns = {"key": keys, "real": np.ones(len(keys), bool)}
        if training:
            gold = [dict(self._targets(document)) for document in documents]
            columns["target"] = np.array([gold[d].get((a, b), 0) for d, a, b in keys.tolist()])
            columns["group"] = np.repeat(np.arange(len(sentences)), [len(sentence.pairs) for sentence in sentences])
        return [example | {name: values[example["pair"]] for name, values in columns.items()} for example in examples]

    def _targets(self, document: Document) -> Iterator[tuple[Pair, int]]:
        index = {mention.id: number for number, mention in enumerate(document.mentions)}
        for relation in reversed(document.relations):  # of a pair's several types, the first is learnt
            if relation.head is not None:
                head, tail = index[relation.head], index[relation.tail]
                target = 1 + self.labels.index(relation.type) if relation.type else IGNORED
                yield (head, tail), target
                yield (tail, head), target + len(self.labels) if self.directed and relation.type else target

    def size(self, example: Example) -> int:
        return super().size(example) * max(1, len(example["pair"]) // 32)

    def loss(self, batch: Batch) -> Tensor:
        real = batch["real"]
        targets = batch["target"][real]
        weights = real.sum(1, keepdim=True).expand_as(real)[real] ** -float(self.crowd_discount)
        losses = cross_entropy(self(batch).float(), targets, reduction="none", label_smoothing=self.label_smoothing)
        return (losses * weights * (1 + (targets > 0) * (self.positive_weight - 1))).sum() / weights.sum()

    def outputs(self, batch: Batch) -> Any:
        return batch["key"][batch["real"]].cpu().numpy(), self(batch).float().softmax(-1).cpu().numpy()

    def probabilities(self, documents: Sequence[Document], precision: Precision = "auto") -> dict[Any, list[float]]:
        """The probability of each class for every pair, by (document's index, mention id, mention id)."""
        keys, probabilities = self._merged(self.run(documents, precision))
        ids = [(d, documents[d].mentions[a].id, documents[d].mentions[b].id) for d, a, b in keys.tolist()]
        return dict(zip(ids, probabilities.tolist(), strict=True))

    def _merged(self, outputs: list[Any]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        keys, probabilities = map(
            np.concatenate, zip(*outputs or [(np.zeros((0, 3), int), np.zeros((0, 1)))], strict=True)
        )
        keys, once = np.unique(keys, axis=0, return_index=True)
        return keys, probabilities[once]

    def decode(self, documents: Sequence[Document], outputs: list[Any]) -> list[Document]:
        keys, probabilities = self._merged(outputs)
        best = probabilities.argmax(1)
        relations: list[list[Relation]] = [[] for _ in documents]
        for row in best.nonzero()[0]:
            index, *pair = keys[row]
            backwards, label = divmod(best[row] - 1, len(self.labels))
            head, tail = (documents[index].mentions[m].id for m in (pair[::-1] if backwards else pair))
            score = round(float(probabilities[row, best[row]]), 6)
            relations[index].append(Relation(head=head, tail=tail, type=self.labels[label], score=score))
        return [replace(document, relations=found) for document, found in zip(documents, relations, strict=True)]
