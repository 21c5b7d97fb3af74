"""The base that gives a model of any task a Hugging Face encoder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from torch import Tensor

from ddizoo.nn import Encoder
from ddizoo.tasks.base import Task


class TransformerModel(Task):
    """Provides `self.encoder`. List it after the task's own base class.

    Args:
        encoder: A model on the Hugging Face Hub, or a folder.
        encoder_revision: Its branch, tag or commit.
        max_length: The most tokens in one pass. Longer sentences are cut into windows.
        lora_rank: Train a LoRA adapter of this rank, and leave the encoder's weights as they are.
        train_embeddings: Also train the wordpiece embeddings, which are half of a small encoder's weights.
    """

    def __init__(
        self,
        *,
        encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
        encoder_revision: str | None = None,
        max_length: int = 512,
        lora_rank: int = 0,
        train_embeddings: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.encoder_name = encoder
        self.encoder = Encoder(encoder, encoder_revision, max_length, lora_rank, self.assets)
        self.encoder.model.get_input_embeddings().requires_grad_(train_embeddings)

    def pretrained_parameters(self) -> Iterable[Tensor]:
        return () if self.encoder.adapter else self.encoder.parameters()

    def save_assets(self, folder: Path) -> None:
        super().save_assets(folder)
        self.encoder.save_assets(folder)

    def saved_weights(self) -> dict[str, Tensor]:
        """With an adapter: only what was trained, in fp16."""
        weights = super().saved_weights()
        if not self.encoder.adapter:
            return weights
        trained = {name for name, parameter in self.named_parameters() if parameter.requires_grad}
        return {
            name: value.half() if name in trained else value
            for name, value in weights.items()
            if name in trained or not name.startswith("encoder.")
        }

    def saved_options(self) -> dict[str, Any]:
        options = super().saved_options() | {"encoder_revision": self.encoder.revision}
        if not self.encoder.adapter:
            return options | {"lora_rank": 0}
        base = Path(self.encoder_name)
        return options | {"encoder": str(base.resolve()) if base.is_dir() else self.encoder_name}

    def finish(self) -> None:
        super().finish()
        self.encoder.merge_adapter()
