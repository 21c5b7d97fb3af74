"""Mine drug-drug interactions from text. Importing this package imports no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ddizoo.errors import DdizooError
from ddizoo.formats import read, write
from ddizoo.records import Document, Mention, Relation

if TYPE_CHECKING:
    from ddizoo.extraction import extract
    from ddizoo.hub.checkpoint import load, save
    from ddizoo.hub.onnx import export, use_onnx
    from ddizoo.hub.publishing import publish
    from ddizoo.labelling import label
    from ddizoo.leaderboard.benchmark import benchmark
    from ddizoo.training.run import fit
    from ddizoo.vectors.training import embed

__all__ = [
    "DdizooError",
    "Document",
    "Mention",
    "Relation",
    "benchmark",
    "embed",
    "export",
    "extract",
    "fit",
    "label",
    "load",
    "publish",
    "read",
    "save",
    "use_onnx",
    "write",
]

_LAZY = {
    "benchmark": "leaderboard.benchmark",
    "embed": "vectors.training",
    "export": "hub.onnx",
    "extract": "extraction",
    "fit": "training.run",
    "label": "labelling",
    "load": "hub.checkpoint",
    "publish": "hub.publishing",
    "save": "hub.checkpoint",
    "use_onnx": "hub.onnx",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'ddizoo' has no attribute {name!r}")
    return getattr(import_module(f"ddizoo.{_LAZY[name]}"), name)
