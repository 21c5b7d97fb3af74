"""R-BioBERT with BLSTM: R-BERT's two mention vectors, read by a bidirectional LSTM."""

from typing import Any

import torch
from torch import Tensor, nn

from ddizoo.features import Batch, PairFeaturiser
from ddizoo.nn import BiLSTM, masked_mean
from ddizoo.tasks import RelationModel, TransformerModel


class RBertBlstm(RelationModel, TransformerModel):
    """Encodes a sentence once for each pair, and reads the two mentions' averages as a sequence of two steps.

    Args:
        blind: Replace every drug name by the word "drug".
        hidden: The LSTM's units in each direction.
        dropout: Before each linear layer.
        batch_size: Pairs in a training batch.
    """

    epochs = 3

    def __init__(
        self, *, blind: bool = False, hidden: int = 256, dropout: float = 0.1, batch_size: int = 32, **options: Any
    ) -> None:
        super().__init__(batch_size=batch_size, **options)
        width = self.encoder.width
        self.featuriser = PairFeaturiser(self.encoder.wordpieces, blind)
        self.first, self.second = (
            nn.Sequential(nn.Dropout(dropout), nn.Tanh(), nn.Linear(width, width)) for _ in range(2)
        )
        self.lstm = BiLSTM(width, hidden)
        self.classifier = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * self.lstm.width, self.classes))

    def forward(self, batch: Batch) -> Tensor:
        states = self.encoder(batch["tokens"], batch["mask"])
        steps = [self.first(masked_mean(states, batch["first"])), self.second(masked_mean(states, batch["second"]))]
        return self.classifier(self.lstm(torch.stack(steps, 1), batch["mask"][:, :2]).flatten(1))
