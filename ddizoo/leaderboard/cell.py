"""Train and score one cell. Each gets a process of its own, so that a crash and the peak memory are its alone."""

import platform
import resource
import sys
from importlib.metadata import version
from pathlib import Path
from typing import cast

import msgspec
import torch
from filelock import FileLock
from msgspec import Struct

from ddizoo.data import Split
from ddizoo.hub.manifest import without_paths
from ddizoo.leaderboard.results import FORMAT, Cost, Identity, Result, compact
from ddizoo.leaderboard.suite import Cell
from ddizoo.leaderboard.timing import hardware, timed_predictions
from ddizoo.precision import Precision
from ddizoo.tasks import Task
from ddizoo.training.run import LAST, Run

LIBRARIES = ("ddizoo", "torch", "lightning", "transformers", "torchmetrics", "scikit-learn", "gensim")


class Job(Struct):
    cell: Cell
    identity: Identity
    folder: str
    result: str
    wandb: str | None


def run_job(job: Job) -> None:
    cell, folder, split = job.cell, Path(job.folder), cast(Split, job.cell.split)
    run = Run(cell.recipe | {"seed_everything": cell.seed}, wandb=job.wandb)
    if str(run.parser.config.trainer.devices) != "1":
        raise SystemExit("a cell runs on one device; leave out trainer.devices, and cells spread over the GPUs")
    model = run.fit(folder, resume=True).to(run.trainer.strategy.root_device)
    precision = cast(Precision, run.trainer.precision)
    predictions, throughput = timed_predictions(model, run.corpus, split, precision)
    report = run.score(split, predictions)
    run.close()
    plugin = run.parser.plugins["model"]
    encoders = (part.options.get("encoder") for part in model.modules() if isinstance(part, Task))
    Result(
        format=FORMAT,
        suite=cell.suite,
        recipe=cell.name,
        seed=cell.seed,
        model=plugin.name,
        encoder=", ".join(dict.fromkeys(without_paths(name) for name in encoders if name)) or None,
        data=run.parser.plugins["data"].name,
        split=split,
        split_checksum=run.corpus.checksum(split),
        measure=run.corpus.measure,
        caveat=run.corpus.caveat,
        identity=job.identity,
        config=run.recipe,
        versions={"python": platform.python_version(), plugin.package: plugin.package_version}
        | {name: version(name) for name in LIBRARIES}
        | ({"encoder": revision} if (revision := model.saved_options().get("encoder_revision")) else {}),
        hardware=hardware(model.device, precision),
        cost=Cost(
            train_seconds=round(run.best.seconds, 1),
            epochs=run.trainer.current_epoch,
            throughput=throughput,
            unit=run.corpus.workload(split)[1],
            peak_memory_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            >> (20 if sys.platform == "darwin" else 10),
            peak_gpu_memory_mb=torch.cuda.max_memory_allocated() >> 20 if model.device.type == "cuda" else 0,
        ),
        facts=run.corpus.facts() | model.facts(),
        best_epoch=run.best.epoch,
        validation_f1=run.best.best,
        scores=report.scores,
        counts=report.counts,
        predictions=compact(run.corpus.gold(split), predictions),
    ).write(Path(job.result))
    (folder / LAST).unlink(missing_ok=True)


def main(path: Path) -> None:
    job = msgspec.json.decode(path.read_bytes(), type=Job)
    # A cell may outlive a killed benchmark. The next one then waits for it, and finds the work done.
    before = Path(job.result).exists() and Path(job.result).stat().st_mtime_ns
    with FileLock(path.with_name("lock")):
        if before == (Path(job.result).exists() and Path(job.result).stat().st_mtime_ns):
            run_job(job)


if __name__ == "__main__":
    from ddizoo.cli.reporting import reporting_errors

    raise SystemExit(reporting_errors(lambda: main(Path(sys.argv[1]))))
