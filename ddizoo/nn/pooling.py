"""Reduce the marked tokens of a sequence to one vector, which is zero where none is marked."""

from typing import Literal

import torch
from torch import Tensor, nn

PoolingKind = Literal["average", "max", "attention", "start"]


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """[batch, tokens, width], [batch, tokens] -> [batch, width]."""
    return _weighted(states, mask / mask.sum(1, keepdim=True).clamp(min=1))


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """[batch, tokens, width], [batch, tokens] -> [batch, width]."""
    largest = states.masked_fill(~mask[..., None], -torch.inf).max(1).values
    return largest.masked_fill(~mask.any(1, keepdim=True), 0)


def _weighted(states: Tensor, weights: Tensor) -> Tensor:
    return (weights[:, None].to(states.dtype) @ states).squeeze(1)


class Pooling(nn.Module):
    def __init__(self, kind: PoolingKind, width: int) -> None:
        super().__init__()
        self.kind = kind
        if kind == "attention":
            self.query = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[batch, tokens, width], [batch, tokens] -> [batch, width]."""
        if self.kind == "max":
            return masked_max(states, mask)
        if self.kind == "attention":
            scores = self.query(states.tanh()).squeeze(-1).float().masked_fill(~mask, -1e9)
            return _weighted(states, scores.softmax(1) * mask)
        return masked_mean(states, mask & (mask.cumsum(1) == 1) if self.kind == "start" else mask)
