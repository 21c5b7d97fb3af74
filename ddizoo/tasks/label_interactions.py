"""The `label-interactions` task: find what interacts with a label's own drug, and how (TAC tasks 1 and 2)."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ddizoo.core.errors import DdizooError
from ddizoo.core.predictor import TaskName
from ddizoo.features.batching import Batch
from ddizoo.features.label_codec import LabelCodec
from ddizoo.features.span_tags import TAGS
from ddizoo.formats.tac_xml import TRIGGER
from ddizoo.tasks.base import Task


class LabelModel(Task):
    """Base of label taggers. Set `self.featuriser`, and let `forward` map a batch to [words, self.width].

    The rows are the tokens that `batch["word"]` marks. Each holds tag scores for the three kinds of mention; for a
    precipitant's word, scores for the interaction types and PK codes; and two vectors, whose product between a
    precipitant and an effect says whether they are linked. `batch["auxiliary"]` marks examples from another corpus.

    Args:
        mention_weight: The weight in the loss of a word inside a mention, against 1 for one outside.
        auxiliary_per_epoch: The most sentences of another corpus in an epoch, drawn anew each time.
        min_likelihood: Leave out a mention that is less likely than this to have exactly the right words.
        code_margin: Give every PK code whose logit is within this much of the best one's.
        shared_negatives: Learn another corpus's sentences with no interaction as if they were this corpus's own.
    """

    task = TaskName.LABEL_INTERACTIONS
    version = "2"
    unswapped = (TRIGGER,)
    codec: LabelCodec

    def __init__(
        self,
        *,
        mention_weight: float = 2.0,
        auxiliary_per_epoch: int | None = None,
        min_likelihood: float = 0.0,
        code_margin: float = 1.0,
        shared_negatives: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if code_margin < 0:
            raise DdizooError("code_margin must not be negative")
        self.codec = LabelCodec(self.labels, min_likelihood, code_margin, shared_negatives)
        self.mention_weight, self.examples_per_group = mention_weight, auxiliary_per_epoch
        self.width = sum(self.codec.widths)

    def loss(self, batch: Batch) -> Tensor:
        tags, types, codes, asks, answers = self(batch).float().split(self.codec.widths, -1)
        counts = batch["word"].sum(1)
        real = torch.arange(batch["types"].shape[1], device=self.device) < counts[:, None]
        wanted_types = batch["types"][real]
        typed = wanted_types.any(1)
        links = batch["links"][batch["linking"]]
        ends = links[:, :2] + (counts.cumsum(0) - counts)[batch["linking"].nonzero()[:, :1]]
        weights = tags.new_tensor([1, *[self.mention_weight] * (TAGS - 1)])
        total = (
            cross_entropy(tags.reshape(-1, TAGS), batch["tags"][real].flatten(), weights, reduction="sum")
            + binary_cross_entropy_with_logits(types[typed], wanted_types[typed], reduction="sum")
            + cross_entropy(codes, batch["codes"][real], reduction="sum")
            + binary_cross_entropy_with_logits(
                (asks[ends[:, 0]] * answers[ends[:, 1]]).mean(1), links[:, 2].float(), reduction="sum"
            )
        )
        return total / len(tags)
