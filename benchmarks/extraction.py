"""Time `ddizoo extract` from PubMed XML to JSON Lines, and from a cold start.

    python benchmarks/extraction.py [--abstracts 1000] [--checkpoint ddi-small]

The XML is made from the pool in DDIZOO_DATA, whose abstracts come round again if more are asked for. The encoders'
share is of the whole command, less its start-up.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

RECORD = (
    "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle><Abstract><AbstractText>{}"
    "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
)


def fastest_of_three(*arguments):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def cold_start(checkpoint):
    ours = fastest_of_three(
        "-m", "ddizoo", "extract", "--checkpoint", checkpoint, "--text", "Rifampin lowers warfarin levels."
    )
    print(f"one sentence: {ours:.1f} s")
    for code in ("import torch, transformers", "import torch; from transformers import AutoModel, BertModel"):
        print(f"{code}: {fastest_of_three('-c', code):.1f} s")


def write_pool(path, size):
    import ddizoo
    from ddizoo.data.download import mirrored
    from ddizoo.formats.reading import abstract_of

    Random(0).shuffle(pool := list(ddizoo.read(mirrored("pubmed/ddi-pool.jsonl.gz"))))
    with path.open("w", encoding="utf-8") as stream:
        stream.write("<PubmedArticleSet>")
        for number, document in enumerate(islice(cycle(pool), size), 1):
            stream.write(RECORD.format(number, escape(document.title or ""), escape(abstract_of(document))))
        stream.write("</PubmedArticleSet>")


def throughput(file, size, checkpoint):
    from ddizoo.cli import main
    from ddizoo.nn import Encoder

    forward, calls = Encoder.forward, []

    def timed(*arguments):
        start = time.perf_counter()
        states = forward(*arguments)
        calls.append((start, time.perf_counter() - start))
        return states

    Encoder.forward = timed
    started = time.perf_counter()
    main(["extract", str(file), "--checkpoint", checkpoint, "--output", str(file.with_suffix(".jsonl"))])
    whole, working, encoding = (
        time.perf_counter() - started,
        time.perf_counter() - calls[0][0],
        sum(c[1] for c in calls),
    )
    print(f"{size} abstracts in {whole:.1f} s: {size / working:.1f} a second once started")
    print(f"encoders: {encoding / working:.0%} of that time, and {encoding / whole:.0%} with loading")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--abstracts", type=int, default=1000, help="0 times only the cold start")
    parser.add_argument("--checkpoint", default="ddi-small")
    options = parser.parse_args()
    if options.abstracts:
        with tempfile.TemporaryDirectory() as folder:
            write_pool(Path(folder, "pool.xml"), options.abstracts)
            throughput(Path(folder, "pool.xml"), options.abstracts, options.checkpoint)
    else:
        cold_start(options.checkpoint)
