"""A bidirectional LSTM that padding does not reach."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """Reverses each sequence within its own length, since packed sequences miss the CPU's fused kernel."""

    def __init__(self, input_width: int, hidden: int) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.forwards, self.backwards = (nn.LSTM(input_width, hidden, batch_first=True) for _ in range(2))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """[batch, tokens, input_width], [batch, tokens] -> [batch, tokens, self.width]."""
        position = torch.arange(mask.shape[1], device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)[..., None]

        def mirrored(values: Tensor) -> Tensor:
            return values.gather(1, mirror.expand_as(values))

        with torch.autocast(inputs.device.type, enabled=False):  # not every CPU has a bf16 LSTM
            inputs = inputs.float()
            return torch.cat([self.forwards(inputs)[0], mirrored(self.backwards(mirrored(inputs))[0])], -1)
