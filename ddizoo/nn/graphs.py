"""Replay an encoder's forward and backward passes as CUDA graphs: launching their kernels takes most of a step."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import pad

RECORDABLE = ("bert", "mpnet", "roberta")
"""The kinds of model that are known never to wait for the GPU in a pass, which a graph cannot hold.

ModernBERT is left out: a run of it collapsed under graphs, and was sound without them.
"""
LENGTHS = (16, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256, 384)
MOST_TOKENS = 12288
"""A larger batch keeps the GPU busy as it is, and its graph would hold much memory."""
BYTES_PER_TOKEN = 4 << 20
"""Of the GPU's whole memory, which lowers that limit on a small one."""
BARRED = -1e4


class Graphs:
    """One recording for each of a few fixed shapes, to which batches are padded. They share their memory.

    So a replay must be followed by its backward pass and an optimiser's step before the next: set `ready` then.
    """

    def __init__(self, model: nn.Module, rows: int, longest: int) -> None:
        self.model, self.rows, self.lengths = model, rows, [length for length in LENGTHS if length <= longest]
        self.ready = False
        self._tokens = min(MOST_TOKENS, torch.cuda.mem_get_info()[1] // BYTES_PER_TOKEN)
        self.pool, self.stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        self.trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.gradients = [torch.empty_like(weight) for weight in self.trained.values()]
        self._recorded: dict[int, _Recording] = {}

    def takes(self, mask: Tensor) -> bool:
        rows, length = mask.shape
        return self.ready and rows <= self.rows and length <= min(self.lengths[-1], self._tokens // self.rows)

    def __call__(self, embedded: Tensor, mask: Tensor) -> Tensor:
        self.ready, (rows, length) = False, mask.shape
        fixed = next(one for one in self.lengths if one >= length)
        margins = (0, fixed - length, 0, self.rows - rows)
        embedded, barred = pad(embedded.float(), (0, 0, *margins)), BARRED * ~pad(mask, margins)[:, None, None]
        if fixed not in self._recorded:
            self._recorded[fixed] = _Recording(self, embedded, barred)
        return _Replay.apply(embedded.requires_grad_(), barred, self._recorded[fixed])[:rows, :length]


class _Recording:
    def __init__(self, graphs: Graphs, embedded: Tensor, barred: Tensor) -> None:
        self.embedded, self.barred = embedded.detach().clone(), barred.clone()
        model, trained, pool, stream = graphs.model, graphs.trained, graphs.pool, graphs.stream
        dtype, mixed = torch.get_autocast_dtype("cuda"), torch.is_autocast_enabled("cuda")

        def forward() -> tuple[Tensor, list[Tensor]]:
            # New leaves over the same memory: autograd ties the model's own to a stream that cannot be recorded.
            first, *rest = leaves = [value.detach().requires_grad_() for value in (self.embedded, *trained.values())]
            inputs = {"inputs_embeds": first, "attention_mask": self.barred}
            with first.device, torch.autocast("cuda", dtype, enabled=mixed, cache_enabled=False):
                return functional_call(model, dict(zip(trained, rest, strict=True)), kwargs=inputs)[0], leaves

        def backward(states: Tensor, leaves: list[Tensor]) -> list[Any]:
            with torch.autocast("cuda", enabled=False):
                return list(torch.autograd.grad(states, leaves, self.upstream, allow_unused=True))

        torch.cuda.synchronize()
        with torch.cuda.stream(stream):  # libraries set themselves up at their first call, which must not be recorded
            states, leaves = forward()
            self.upstream = torch.zeros_like(states)
            backward(states, leaves)
        self.forwards, self.backwards = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.forwards, pool, stream):
            states, leaves = forward()
        with torch.cuda.graph(self.backwards, pool, stream):
            self.downstream, *found = backward(states, leaves)
            used = [index for index, gradient in enumerate(found) if gradient is not None]
            torch._foreach_copy_([graphs.gradients[i] for i in used], [found[i].contiguous() for i in used])
        self.states, weights = states.detach(), list(trained.values())
        self.gradients = [(weights[index], graphs.gradients[index]) for index in used]


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, embedded: Tensor, barred: Tensor, recording: _Recording) -> Tensor:
        ctx.recording = recording
        recording.embedded.copy_(embedded)
        recording.barred.copy_(barred)
        recording.forwards.replay()
        return recording.states.clone()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        recording = ctx.recording
        recording.upstream.copy_(upstream)
        recording.backwards.replay()
        for weight, gradient in recording.gradients:
            weight.grad = gradient if weight.grad is None else weight.grad + gradient
        return recording.downstream.clone(), None, None
