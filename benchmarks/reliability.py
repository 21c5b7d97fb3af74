"""Score a classifier on the DDI-2013 test set in each precision, and count how often its answers are right, by score.

python benchmarks/reliability.py [--checkpoint ddi-base/relations] [--precisions 32-true bf16-mixed int8]
"""

import argparse
from itertools import pairwise
from statistics import mean

import ddizoo
from ddizoo.data.ddi2013 import DDI2013

EDGES = (0, 0.7, 0.85, 0.95, 1)


def answers(documents):
    return {(d.id, frozenset((r.head, r.tail)), r.type): r.score for d in documents for r in d.relations}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checkpoint", default="ddi-base/relations")
    parser.add_argument("--precisions", nargs="+", default=["32-true", "bf16-mixed", "int8"], help="the last is binned")
    options = parser.parse_args()
    corpus, model = DDI2013(), ddizoo.load(options.checkpoint)
    for precision in options.precisions:
        predicted = model.predict(corpus.gold("test"), precision)
        print(f"{precision}: {100 * corpus.score('test', predicted).scores['f1']:.2f} F1", flush=True)
    gold, found = answers(corpus.gold("test")), answers(predicted)
    for low, high in pairwise(EDGES):
        if inside := [answer for answer, score in found.items() if low < score <= high]:
            score, right = mean(found[answer] for answer in inside), mean(answer in gold for answer in inside)
            print(f"{low} to {high}: {len(inside)} answers, mean score {score:.2f}, right {right:.2f}")


if __name__ == "__main__":
    main()
