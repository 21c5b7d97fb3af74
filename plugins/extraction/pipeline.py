"""A tagger and a relation classifier, one after the other."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ddizoo import Document
from ddizoo.tasks import CompositeModel, Part, Precision, extracted

TAGGER, ONEPASS = {"model": "tagger"}, {"model": "onepass"}


class Pipeline(CompositeModel):
    """Splits sentences, finds the drugs in them, and classifies their pairs.

    Args:
        entities: The tagger: its recipe, or a checkpoint.
        relations: The classifier, likewise.
    """

    task = "extraction"
    part_tasks: ClassVar = {"entities": "entities", "relations": "relations"}

    def __init__(self, *, entities: Part = TAGGER, relations: Part = ONEPASS, **options: Any) -> None:
        super().__init__(**options)
        self.load_parts(entities=entities, relations=relations)

    def combine(self, documents: Sequence[Document], precision: Precision) -> list[Document]:
        return extracted(documents, self.parts["entities"], self.parts["relations"], precision)
