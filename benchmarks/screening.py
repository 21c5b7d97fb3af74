"""Replay screening beside ASReview, count how often the stopping test meets its target, and time a large pool.

    python benchmarks/screening.py peer --asreview PATH/TO/asreview
    python benchmarks/screening.py stopping
    python benchmarks/screening.py scale

`peer` runs each command in a new process, start-up included, from the same two priors. Install ASReview in an
environment of its own. `scale` makes its abstracts by mixing the sentences of the pool in DDIZOO_DATA.
"""

import argparse
import json
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

import ddizoo
from ddizoo.formats import table
from ddizoo.formats.reading import abstract_of
from ddizoo.screening.simulation import measures, priors, replay, truths_of

TUNED_ON = ("ACEInhibitors", "Antihistamines", "Triptans")
DDIZOO = [sys.executable, "-m", "ddizoo", "screen"]


def pools():
    from ddizoo.data.cohen import Cohen2006

    return Cohen2006().pools()


def timed(command, **options):
    start = time.perf_counter()
    done = subprocess.run([*map(str, command)], check=True, capture_output=True, text=True, **options)
    return time.perf_counter() - start, done.stdout


def asreview_order(project, scratch):
    with zipfile.ZipFile(project) as archive:
        name = next(name for name in archive.namelist() if name.endswith("results.db"))
        database = sqlite3.connect(archive.extract(name, scratch))
    return [record for (record,) in database.execute("SELECT record_id FROM results ORDER BY rowid")]


def peer(options, scratch):
    runs = defaultdict(list)
    for review, documents in pools().items():
        truths, file = truths_of(documents), scratch / f"{review}.csv"
        with file.open("w", encoding="utf-8", newline="") as stream:
            rows = ([d.title, abstract_of(d), d.meta.get("authors"), d.meta.get("year"), d.label] for d in documents)
            table.write(stream, ["title", "abstract", "authors", "year", "label_included"], rows)
        for seed in range(options.seeds):
            seconds, out = timed([*DDIZOO, "simulate", file, "--seed", seed, "--json"])
            runs["ddizoo"].append(json.loads(out) | {"review": review, "seconds": seconds})
            if not options.asreview:
                continue
            project, start = scratch / f"{review}-{seed}.asreview", priors(truths, seed)
            seconds, _ = timed(
                [options.asreview, "simulate", file, "--prior-idx", *start, "--seed", seed, "-o", project]
            )
            order = asreview_order(project, scratch)
            assert set(order[:2]) == set(start)
            runs["ASReview"].append(measures(truths, order) | {"review": review, "seconds": seconds})
    reviews = list(dict.fromkeys(run["review"] for run in runs["ddizoo"]))
    groups = {"tuned on": TUNED_ON, "held out": set(reviews) - set(TUNED_ON), "all": reviews}
    for name, members in ({review: [review] for review in reviews} | groups).items():
        for system, own in runs.items():
            chosen = [run for run in own if run["review"] in members]
            loss, wss = (fmean(run[key] for run in chosen) for key in ("loss", "wss95"))
            print(f"{name:20} {system:9} loss {loss:.3f}  WSS@95 {wss:.3f}  {sum(r['seconds'] for r in chosen):.1f} s")


def stopping(options, scratch):
    replays = [
        (truths := truths_of(documents), replay(documents, truths, "relevance", seed))
        for documents in pools().values()
        for seed in range(options.seeds)
    ]
    for target in (0.8, 0.9, 0.95):
        runs = [measures(*one, recall=target) for one in replays]
        recalls, read = [run["recall_at_stop"] for run in runs], fmean(run["read_at_stop"] for run in runs)
        met = sum(run["target_met"] for run in runs)
        print(f"target {target}: met in {met} of {len(runs)} runs, having read {read:.3f}", end="; ")
        print(f"recall {fmean(recalls):.3f} on average and {min(recalls):.3f} at the least")


def scale(options, scratch):
    from ddizoo.data.pubmed import PubmedPool

    random, pool = Random(0), PubmedPool().pools()["all"]
    sentences = [document.text.split(". ") for document in pool]

    def mixed(number):
        one, other = random.sample(range(len(pool)), 2)
        text = ". ".join(random.choices(sentences[one] + sentences[other], k=len(sentences[one])))
        return ddizoo.Document(
            id=str(number), title=f"{number} {pool[one].title}", text=text, meta={"hidden": pool[one].label}
        )

    ddizoo.write(map(mixed, range(options.abstracts)), file := scratch / "pool.jsonl")
    print(f"start: {timed([*DDIZOO, 'start', scratch / 'project', file])[0]:.1f} s")
    truths = [bool(document.meta["hidden"]) for document in ddizoo.read(file)]
    for labelled in (0, 1000, 10_000):
        with ddizoo.screening.Project(scratch / "project") as project:
            project.label({number: truths[number] for number in project.next(labelled)})
        with subprocess.Popen(
            [*DDIZOO, "label", scratch / "project"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            waits = []
            for answer in [b"", *(random.choice([b"y\n", b"n\n", b"n\n"]) for _ in range(15))]:
                start, shown = time.perf_counter(), b""
                process.stdin.write(answer)
                process.stdin.flush()
                while not shown.endswith(b"[q]uit: "):
                    shown += process.stdout.read1()
                waits.append(time.perf_counter() - start)
        first, *later = waits
        print(f"{labelled} more labels: opens in {first:.2f} s, then {fmean(later):.2f} s, at most {max(later):.2f} s")
    print(f"peak memory of any command: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["peer", "stopping", "scale"])
    parser.add_argument("--asreview", help="its command; without it, only ddizoo is run")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--abstracts", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        globals()[arguments.part](arguments, Path(folder))
