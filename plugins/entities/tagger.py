"""A transformer that tags drug names with their types."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import layer_norm

from ddizoo.features import Batch, TokenFeaturiser
from ddizoo.tasks import EntityModel, TransformerModel


class Tagger(EntityModel, TransformerModel):
    """Classifies each word from the mean of its wordpieces, with its letter case as a further input.

    Args:
        dropout: Before the classifier.
        consistency: How far a word's type follows that of the same word elsewhere in its document, from 0 to 1.
    """

    epochs = 6

    def __init__(self, *, dropout: float = 0.1, consistency: float = 0.5, **options: Any) -> None:
        super().__init__(consistency=consistency, **options)
        self.featuriser = TokenFeaturiser(self.encoder.wordpieces)
        self.shape = nn.Embedding(TokenFeaturiser.shapes, self.encoder.embedding_width, padding_idx=0)
        self.shape.weight.data.mul_(0.005)
        self.classifier = nn.Sequential(nn.Dropout(dropout), last := nn.Linear(self.encoder.width, self.classes))
        last.weight.data.mul_(0.1)

    def forward(self, batch: Batch) -> Tensor:
        states = self.encoder(batch["tokens"], batch["mask"], self.shape(batch["shape"]))
        end = batch["offsets"][..., 1]
        pieces = (end[:, :, None] == end[:, None]).to(states.dtype)  # the norm below turns their sum into a mean
        return self.classifier(layer_norm((pieces @ states)[batch["word"]], states.shape[-1:]))
