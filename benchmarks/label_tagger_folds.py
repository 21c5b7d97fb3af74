"""Cross-validate label-tagger in two folds of TAC 2018's training labels, with several ways to decode.

python benchmarks/label_tagger_folds.py runs/folds --model.link_names=false

It prints the F1s of tasks 1 and 2, both plain and with more weight on false answers in sentences with no interaction.
"""

import sys
from itertools import product

import numpy as np

import ddizoo
from ddizoo.cli import main
from ddizoo.data.tac import TAC2018
from ddizoo.metrics.tac import keys

DECODINGS = list(product((0.0, 0.3, 0.5, 0.6, 0.7, 0.8), (0.0, 1.0)))
EMPTY_WEIGHT = 4
"""Half the training sentences tell of an interaction, and far fewer do in whole sections of a label."""


def counts(gold, given):
    """For each task: hits, misses, and false answers in sentences with and without an interaction."""
    wanted, found = keys(gold, 2018), keys(given, 2018)
    telling = {precipitant[0] for precipitant, *_ in wanted[1]}
    false = [[key[0] for key in found[0] - wanted[0]], [key[0][0] for key in found[1] - wanted[1]]]
    rows = []
    for task, sentences in enumerate(false):
        beside = sum(sentence in telling for sentence in sentences)
        rows.append([len(wanted[task] & found[task]), len(wanted[task] - found[task]), beside, len(sentences) - beside])
    return np.array(rows)


def f1s(totals, weight):
    hits, misses, beside, apart = totals.T
    return (200 * hits / (2 * hits + misses + beside + weight * apart)).round(1).tolist()


def cross_validate(folder, options):
    totals = dict.fromkeys(DECODINGS, 0)
    for fold in (0, 1):
        run = f"{folder}/fold-{fold}"
        shorter = ["--trainer.max_epochs=7", "--trainer.check_val_every_n_epoch=7"]
        data = ["--data.folds=2", f"--data.fold={fold}"]
        if main(["fit", "--config=tac2018/label-tagger-base", f"--output={run}", *data, *shorter, *options]):
            raise SystemExit(1)
        model, corpus = ddizoo.load(run), TAC2018(folds=2, fold=fold)
        for decoding in DECODINGS:
            model.codec.min_likelihood, model.codec.code_margin = decoding
            totals[decoding] += sum(map(counts, corpus.gold("test"), model.predict(corpus.inputs("test"))))
    for (likelihood, margin), total in totals.items():
        print(f"min_likelihood {likelihood}, code_margin {margin}:", f1s(total, 1), f1s(total, EMPTY_WEIGHT))


if __name__ == "__main__":
    cross_validate(sys.argv[1], sys.argv[2:])
