"""A transformer that reads a title and abstract."""

from typing import Any

from torch import Tensor, nn

from ddizoo.features import Batch, DocumentFeaturiser
from ddizoo.nn import masked_mean
from ddizoo.tasks import RetrievalModel, TransformerModel


class AbstractTransformer(RetrievalModel, TransformerModel):
    """Classifies the mean of the encoder's states.

    Args:
        dropout: Before the classifier.
        max_length: The most tokens in one pass. A longer abstract is read in parts.
    """

    epochs = 3

    def __init__(self, *, dropout: float = 0.1, max_length: int = 256, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)
        self.featuriser = DocumentFeaturiser(self.encoder.wordpieces)
        width = self.encoder.width
        self.classifier = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout), nn.Linear(width, 1))

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(masked_mean(self.encoder(batch["tokens"], batch["mask"]), batch["mask"])).squeeze(1)
