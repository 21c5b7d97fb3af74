"""TAC tasks 1 and 2 from one encoder pass over each sentence."""

from typing import Any

from torch import Tensor, nn

from ddizoo.features import Batch, LabelFeaturiser
from ddizoo.nn import BiLSTM
from ddizoo.tasks import LabelModel, TransformerModel


class LabelTagger(LabelModel, TransformerModel):
    """Tags precipitants, triggers and effects, and reads types, PK codes and links off the same states.

    Args:
        hidden: Units in each direction of the LSTM over the encoder's states.
        dropout: Before the LSTM and after it.
        link_names: Tell the encoder which names the linker knows, and which of them are the label's own drug.
    """

    def __init__(self, *, hidden: int = 192, dropout: float = 0.1, link_names: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.featuriser = LabelFeaturiser(self.encoder.wordpieces, link_names)
        self.own = nn.Embedding(self.featuriser.hints, self.encoder.embedding_width, padding_idx=0)
        # Lets another corpus teach the words without imposing its own way of annotating them.
        self.auxiliary = nn.Embedding(2, self.encoder.width, padding_idx=0)
        self.own.weight.data.mul_(0.05)
        self.auxiliary.weight.data.mul_(0.3)
        self.norm, self.dropout = nn.LayerNorm(self.encoder.width), nn.Dropout(dropout)
        self.lstm = BiLSTM(self.encoder.width, hidden)
        self.from_lstm, self.from_encoder = (
            nn.Linear(self.lstm.width, self.width),
            nn.Linear(self.encoder.width, self.width),
        )

    def forward(self, batch: Batch) -> Tensor:
        states = self.norm(self.encoder(batch["tokens"], batch["mask"], self.own(batch["own"])))
        states = self.dropout(states) + self.auxiliary(batch["auxiliary"].long())
        read = self.lstm(states, batch["mask"])[batch["word"]]
        return self.from_lstm(self.dropout(read)) + self.from_encoder(states[batch["word"]])
