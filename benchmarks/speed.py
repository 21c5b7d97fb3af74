"""Time `onepass` beside plain per-pair transformers on DDI-2013, with one encoder, precision and device.

    python benchmarks/speed.py [--encoder NAME] [--sample 0.04]

Tokenising is timed; importing and loading the encoder are not. Speed does not depend on the weights, so nothing is
trained first. The baseline gets length-sorted batches and all of onepass's savings but the single pass: frozen
embeddings, no attention dropout and a fused optimiser. It runs with names kept, as in the papers, and blinded, which is
shorter. Its epoch takes long, so an evenly spaced sample of its batches is timed and scaled by their padded tokens.
"""

import argparse
import json
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ddizoo import registry
from ddizoo.data.ddi2013 import DDI2013
from ddizoo.pairs import candidates
from ddizoo.precision import autocast, fastest
from ddizoo.training.recipe import merged, read_recipe
from ddizoo.training.run import Run

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BATCH = 32


def timed(work):
    start = time.perf_counter()
    result = work()
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start, result


def marked_pairs(documents, blind):
    for document in documents:
        for (start, end), pairs in candidates(document).items():
            spans = {index: document.mentions[index].spans[0] for pair in pairs for index in pair}
            order = sorted(spans, key=spans.get)
            for first, second in pairs:
                text, done = "", start
                for index in order:
                    (a, b), marker = spans[index], {first: " $ ", second: " # "}.get(index, "")
                    text += (
                        document.text[done:a] + marker + ("drug" if blind else document.text[max(a, done) : b]) + marker
                    )
                    done = max(done, b)
                yield text + document.text[done:end]


def per_pair(encoder, sample, blind):
    corpus, tokenizer = DDI2013(), AutoTokenizer.from_pretrained(encoder)
    model = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=5, attention_probs_dropout_prob=0.0)
    model.to(DEVICE).get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], 1e-4, fused=True)

    def batches(documents):
        ids = sorted(tokenizer(list(marked_pairs(documents, blind)), truncation=True)["input_ids"], key=len)
        chunks = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
        return [tokenizer.pad({"input_ids": chunk}, return_tensors="pt").to(DEVICE) for chunk in chunks]

    def predict(documents):
        with torch.inference_mode(), autocast("auto", DEVICE):
            return torch.cat([model.eval()(**batch).logits.argmax(1) for batch in batches(documents)]).tolist()

    def train(chosen):
        for batch in chosen:
            with autocast("auto", DEVICE):
                model.train()(**batch, labels=batch["input_ids"][:, 1] % 5).loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    test, training = corpus.gold("test"), corpus.gold("train")
    predict(test[:3])
    seconds, answers = timed(lambda: predict(test))
    tokenising, everything = timed(lambda: batches(training))
    step = round(1 / sample)
    chosen = everything[step // 2 :: step]
    train(everything[:2])
    total, part = (sum(batch["input_ids"].numel() for batch in some) for some in (everything, chosen))
    return {
        "pairs a second": len(answers) / seconds,
        "epoch seconds": tokenising + timed(lambda: train(chosen))[0] * total / part,
    }


def onepass(encoder):
    """Its epoch is a whole one through `fit`: featurising, Lightning, validation and saving included."""
    settings = {"model.encoder": encoder, "trainer.max_epochs": 1, "trainer.enable_progress_bar": False}
    run = Run(merged(read_recipe("ddi2013/onepass"), settings))
    test = run.corpus.gold("test")
    run.corpus.gold("train")
    registry.find("model", "onepass").load()(labels=["warm"], encoder=encoder)
    with tempfile.TemporaryDirectory() as folder:
        epoch, model = timed(lambda: run.fit(Path(folder)))
    model.to(DEVICE).predict(test[:3])
    seconds = sorted(timed(lambda: model.predict(test))[0] for _ in range(3))[1]
    return {"pairs a second": run.corpus.workload("test")[0] / seconds, "epoch seconds": epoch}


def measured(work, *arguments):
    return work(*arguments) | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--sample", type=float, default=0.04, help="the share of the baseline's epoch that is run")
    options = parser.parse_args()
    jobs = {
        "onepass": (onepass, options.encoder),
        "per pair, names kept": (per_pair, options.encoder, options.sample, False),
        "per pair, blinded": (per_pair, options.encoder, options.sample, True),
    }
    print(f"{DEVICE.type}, {torch.get_num_threads()} threads, {fastest(DEVICE)}, {options.encoder}")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:  # for each one's own peak memory
        rows = {name: pool.submit(measured, *job).result() for name, job in jobs.items()}
    ours = rows["onepass"]
    for name, row in rows.items():
        row["onepass predicts faster by"] = ours["pairs a second"] / row["pairs a second"]
        row["onepass trains faster by"] = row["epoch seconds"] / ours["epoch seconds"]
        print(name, json.dumps({key: round(value, 1) for key, value in row.items()}))


if __name__ == "__main__":
    main()
