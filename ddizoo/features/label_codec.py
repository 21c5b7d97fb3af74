"""The `label-interactions` task in arrays: a drug label's sentences in, and tags, types and links out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ddizoo.core.records import Document, Mention, Relation
from ddizoo.features.batching import Example
from ddizoo.features.codec import Codec, Scores, by_example, softmax
from ddizoo.features.entity_codec import EntityFeaturiser
from ddizoo.features.span_tags import TAGS, covered, from_tags, likelihood, to_spans, to_tags
from ddizoo.formats.tac_xml import EFFECT, PD, PK, PRECIPITANT, TRIGGER

KINDS = (PRECIPITANT, TRIGGER, EFFECT)
PK_CODES = tuple(f"C{code}" for code in (*range(54355, 54359), *range(54602, 54618)))
LINK_WIDTH = 16


@dataclass
class LabelCodec(Codec):
    """The fields are those of `LabelModel`."""

    labels: list[str]
    min_likelihood: float = 0.0
    code_margin: float = 1.0
    shared_negatives: bool = False

    collected = ("word", "offsets", "document")

    @property
    def widths(self) -> list[int]:
        """Of the parts of a word's scores: tags, types, PK codes, and the two vectors that link."""
        return [len(KINDS) * TAGS, len(self.labels), len(PK_CODES), LINK_WIDTH, LINK_WIDTH]

    def examples(self, featuriser: EntityFeaturiser, documents: Sequence[Document], training: bool) -> list[Example]:
        examples: list[Example] = []
        for index, document in enumerate(documents):
            auxiliary = np.array([training and bool(document.meta.get("auxiliary"))])
            for example in featuriser(document):
                example |= {"document": np.array([index]), "auxiliary": auxiliary}
                example["group"] = np.where(auxiliary, -1, len(examples))
                if training:
                    example |= self._targets(document, example)
                    if self.shared_negatives and not example["tags"].any():
                        example["auxiliary"] = np.array([False])
                examples.append(example)
        return examples

    def _targets(self, document: Document, example: Example) -> Example:
        """`tags`, `types` and `codes` for each word; `links` as (precipitant's word, effect's word, 0 or 1)."""
        words = example["offsets"][example["word"]]
        inside = (m for m in document.mentions if words[0, 0] < m.spans[0][1] and m.spans[0][0] < words[-1, 1])
        found = {m.id: (m.type, place) for m in inside if len(place := covered(words, m.spans))}
        tags = [to_tags(len(words), (place for kind, place in found.values() if kind == one)) for one in KINDS]
        types, codes = (np.zeros((len(words), len(names)), np.float32) for names in (self.labels, PK_CODES))
        linked: dict[str, set[str]] = defaultdict(set)
        for relation in (r for r in document.relations if r.tail in found and r.type):
            place = found[relation.tail][1]
            types[place, self.labels.index(str(relation.type))] = 1
            if (code := relation.attributes.get("pk_code")) in PK_CODES:
                codes[place, PK_CODES.index(code)] = 1
            if relation.type == PD:
                linked[relation.tail].update(relation.attributes.get("effects", ()))
        effects = [identifier for identifier, (kind, _) in found.items() if kind == EFFECT]
        links = [(found[p][1][0], found[e][1][0], e in own) for p, own in linked.items() for e in effects]
        return {
            "tags": np.stack(tags, 1),
            "types": types,
            "codes": codes / codes.sum(1, keepdims=True).clip(min=1),
            "links": np.array(links, np.int64).reshape(-1, 3),
            "linking": np.ones(len(links), bool),
        }

    def collect(self, batch: Example, scores: Scores) -> Any:
        return {
            (document, int(words[0, 0])): (words, rows)
            for document, words, rows in by_example(batch, scores)
            if rows[:, :TAGS].argmax(1).any()  # triggers and effects count only beside a precipitant
        }

    def decode(self, documents: Sequence[Document], outputs: list[Any]) -> list[Document]:
        found: list[tuple[list[Mention], list[Relation]]] = [([], []) for _ in documents]
        sentences = {key: value for output in outputs for key, value in output.items()}
        for key in sorted(sentences):
            self._decode_sentence(*sentences[key], *found[key[0]])
        return [replace(d, mentions=m, relations=r, pairs=None) for d, (m, r) in zip(documents, found, strict=True)]

    def _decode_sentence(
        self, words: NDArray[np.int64], scores: NDArray[np.float32], mentions: list[Mention], relations: list[Relation]
    ) -> None:
        tags, types, codes, asks, answers = np.split(scores, np.cumsum(self.widths[:-1]), axis=1)
        by_kind: list[dict[str, list[int]]] = []
        for kind, own in zip(KINDS, softmax(tags.reshape(-1, len(KINDS), TAGS)).swapaxes(0, 1), strict=True):
            likely = [m for m in from_tags(own.argmax(1).tolist()) if likelihood(own, m) >= self.min_likelihood]
            if kind == PRECIPITANT and not likely:
                return
            by_kind.append({f"M{number}": m for number, m in enumerate(likely, len(mentions) + 1)})
            mentions += [Mention(id=i, spans=to_spans(words, place), type=kind) for i, place in by_kind[-1].items()]
        precipitants, triggers, effects = by_kind
        for identifier, place in precipitants.items():
            margins = types[place].mean(0)
            for label in np.flatnonzero((margins > 0) | (margins == margins.max())):
                kind = self.labels[label]
                attributes: dict[str, Any] = {}
                if triggers:  # neither year scores this link, so it goes to the nearest
                    attributes["triggers"] = [min(triggers, key=lambda t: abs(triggers[t][0] - place[0]))]
                if kind == PD and effects:
                    fit = {effect: asks[place[0]] @ answers[own[0]] for effect, own in effects.items()}
                    attributes["effects"] = [effect for effect in fit if fit[effect] >= min(0, max(fit.values()))]
                score = round(float(1 / (1 + np.exp(-margins[label]))), 6)
                variants = [attributes]
                if kind == PK:  # one for each likely code, since a study reports both AUC and Cmax
                    odds = codes[place].mean(0)
                    close = np.flatnonzero(odds >= odds.max() - self.code_margin)
                    variants = [attributes | {"pk_code": PK_CODES[i]} for i in close]
                relations += [
                    Relation(head=None, tail=identifier, type=kind, score=score, attributes=one) for one in variants
                ]
