"""One base LightningModule for each task, and bases that add an encoder to any of them."""

from ddizoo.tasks.base import Task
from ddizoo.tasks.relations import RelationModel
from ddizoo.tasks.transformer import TransformerModel

__all__ = ["RelationModel", "Task", "TransformerModel"]
