"""Active learning over abstracts: replayed on labelled pools, or with a reviewer. Only `study` needs torch."""

from ddizoo.screening.project import Project
from ddizoo.screening.simulation import simulate
from ddizoo.screening.strategy import Scores, Strategy

__all__ = ["Project", "Scores", "Strategy", "simulate"]
