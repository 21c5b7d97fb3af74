"""The base of query strategies."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[Any]
"""One number for each record."""


class Strategy(ABC):
    """Register a subclass in the entry-point group `ddizoo.strategies`."""

    version: ClassVar[str] = "1"
    """Raise it when a change would alter the order, so that results are run again."""

    @abstractmethod
    def priority(self, probabilities: Scores, random: np.random.Generator) -> Scores:
        """The highest is asked about first. A round of a study asks only about those above zero."""
