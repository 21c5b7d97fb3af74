"""Convolution over words, and max pooling over the pieces of a sentence."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, pad

from ddizoo.errors import DdizooError
from ddizoo.nn.pooling import max_over


class WordConvolution(nn.Module):
    """Filters of several odd sizes over word and position embeddings.

    A convolution is linear, so each filter is applied once to each distinct word of the batch, and a window's value
    is a sum of look-ups. The pairs of a batch repeat their words, which makes that several times cheaper.
    """

    def __init__(self, word_width: int, position_width: int, kernels: Sequence[int], filters: int) -> None:
        super().__init__()
        if not kernels or any(size < 1 or size % 2 == 0 for size in kernels):
            raise DdizooError("kernels must be odd sizes, such as [3, 5]")
        self.kernels, self.filters, self.width = list(kernels), filters, len(kernels) * filters
        self.words = nn.ModuleList(nn.Linear(word_width, size * filters, bias=False) for size in kernels)
        self.positions = nn.ModuleList(nn.Linear(size * position_width, filters) for size in kernels)
        with torch.no_grad():  # as one layer over the whole window would start
            for size, words, positions in zip(kernels, self.words, self.positions, strict=True):
                for layer in (words, positions):
                    nn.init.normal_(layer.weight, std=(3 * size * (word_width + position_width)) ** -0.5)  # type: ignore[arg-type]

    def forward(self, tokens: Tensor, embed: Callable[[Tensor], Tensor], positions: Tensor) -> Tensor:
        """[batch, words], the word embedding, [batch, words, position_width] -> [batch, words, self.width]."""
        margin, length = max(self.kernels) // 2, tokens.shape[1]
        distinct, inverse = pad(tokens, (margin, margin)).unique(return_inverse=True)
        embedded, positions = embed(distinct), pad(positions, (0, 0, margin, margin))
        maps = []
        for size, of_words, of_positions in zip(self.kernels, self.words, self.positions, strict=True):
            reach = slice(margin - size // 2, margin + size // 2 + length)
            rows = inverse[:, reach].unfold(1, size, 1) * size + torch.arange(size, device=tokens.device)
            summed = embedding_bag(rows.flatten(0, 1), of_words(embedded).view(-1, self.filters).float(), mode="sum")
            window = positions[:, reach].unfold(1, size, 1).flatten(2)
            maps.append(summed.view(-1, length, self.filters) + of_positions(window))
        return torch.cat(maps, -1)


def piecewise_max(maps: Tensor, places: Tensor, mask: Tensor) -> Tensor:
    """Pool up to the first mention, from it to the second, and from there on: -> [batch, 3, width]."""
    position, first, second = torch.arange(mask.shape[1], device=mask.device), places[:, :1], places[:, 1:]
    pieces = (position <= first, (position >= first) & (position <= second), (position >= second) & mask)
    return max_over(maps, torch.stack(pieces, 1))
