"""One base LightningModule for each task, and bases that add an encoder, word vectors or an estimator to any."""

from ddizoo.tasks.base import Task
from ddizoo.tasks.estimator import EstimatorModel
from ddizoo.tasks.label_interactions import LabelModel
from ddizoo.tasks.relations import RelationModel
from ddizoo.tasks.transformer import TransformerModel
from ddizoo.tasks.words import WordModel

__all__ = ["EstimatorModel", "LabelModel", "RelationModel", "Task", "TransformerModel", "WordModel"]
