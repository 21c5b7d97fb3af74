"""Weights & Biases, which is imported only when a run asks for it."""

from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import WandbLogger

from ddizoo.metrics.report import Report
from ddizoo.training.recipe import Recipe


def wandb_logger(project: str, folder: Path, recipe: Recipe) -> WandbLogger:
    return WandbLogger(project=project, save_dir=folder, config=recipe, name="/".join(folder.parts[-2:]))


def log_report(logger: WandbLogger, split: str, report: Report) -> None:
    import wandb

    values: dict[str, Any] = {f"final/{split}/{k}": v for k, v in report.scores.items() if isinstance(v, float)}
    if confusion := report.scores.get("confusion"):
        rows = [[label, *row] for label, row in zip(confusion["labels"], confusion["matrix"], strict=False)]
        values[f"final/{split}/confusion"] = wandb.Table(columns=["gold", *confusion["labels"]], data=rows)
    logger.experiment.log(values)


def finish(logger: WandbLogger, checkpoint: Path | None) -> None:
    if checkpoint:
        logger.experiment.log_artifact(str(checkpoint), name=f"checkpoint-{logger.experiment.id}", type="model")
    logger.experiment.finish()
