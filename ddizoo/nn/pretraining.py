"""Train one layer, a Linear and its activation, on unlabelled batches [examples, inputs]."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

SPARSITY, SPARSITY_WEIGHT = 0.05, 0.1


@torch.no_grad()
def pretrain_rbm(layer: Any, batches: Iterable[Tensor], rate: float = 0.05) -> None:
    """As a restricted Boltzmann machine, by one step of contrastive divergence. Inputs lie between 0 and 1."""
    linear = layer[0]
    visible_bias = torch.zeros(linear.in_features)
    for visible in batches:
        hidden = layer(visible)
        dreamt = (hidden.bernoulli() @ linear.weight + visible_bias).sigmoid()
        echo = layer(dreamt)
        linear.weight += rate / len(visible) * (hidden.T @ visible - echo.T @ dreamt)
        linear.bias += rate * (hidden - echo).mean(0)
        visible_bias += rate * (visible - dreamt).mean(0)


def pretrain_autoencoder(layer: Any, batches: Iterable[Tensor], rate: float = 3e-3) -> None:
    """To reconstruct its input, while each unit's mean activity is drawn towards 0.05."""
    decoder = nn.Linear(layer[0].out_features, layer[0].in_features)
    optimizer = torch.optim.Adam([*layer.parameters(), *decoder.parameters()], rate, fused=True)
    for inputs in batches:
        hidden = layer(inputs)
        activity = hidden.abs().mean(0).clamp(1e-4, 1 - 1e-4)
        crowding = -(SPARSITY * activity.log() + (1 - SPARSITY) * (-activity).log1p())  # the KL, less a constant
        optimizer.zero_grad()
        ((decoder(hidden) - inputs).square().sum(1).mean() / 2 + SPARSITY_WEIGHT * crowding.sum()).backward()
        optimizer.step()
