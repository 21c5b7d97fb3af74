"""The contract of a composite model, whose default parts are trained as their own contracts train them."""

import inspect
from functools import cached_property
from pathlib import Path
from typing import Any

from ddizoo.authoring.contract import require, subject
from ddizoo.authoring.model_checks import ModelChecks
from ddizoo.hub.checkpoint import load, save
from ddizoo.tasks import Task
from ddizoo.training.recipe import component, merged


class CompositeChecks(ModelChecks):
    @cached_property
    def model(self) -> Task:
        parts: dict[str, Any] = {}
        for name in self.model_class.part_tasks.keys() - self.options.keys():
            recipe = merged({}, inspect.signature(self.model_class.__init__).parameters[name].default)
            parts[name] = str(Path(self.scratch.name, name))
            save(subject(component(recipe, "model"), ()).model, parts[name])
        return self.model_class(**self.options, **parts).eval()

    def check_overfits_a_tiny_set(self) -> None:
        super().check_overfits_a_tiny_set()

    def check_same_after_save_and_load(self) -> None:
        save(self.model, folder := Path(self.scratch.name, "checkpoint"))
        before, after = (model.predict(self.documents, "32-true") for model in (self.model, load(folder, "cpu")))
        require(before == after, "its predictions change after save and load")

    def check_takes_empty_input(self) -> None:
        super().check_takes_empty_input()
