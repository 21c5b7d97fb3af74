"""Time an epoch of `mcpcnn` on all of DDI-2013's training pairs: batched by length, and padded to the paper's 150.

    python benchmarks/word_padding.py [--sample 0.15]

Both take the same share of the same batches, through the same model, and are scaled to a whole epoch.
"""

import argparse
import time

import torch
from torch.nn.functional import pad

from ddizoo import registry
from ddizoo.data.batching import TrainingBatches, collate
from ddizoo.data.ddi2013 import DDI2013

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--sample", type=float, default=0.15)
sample = parser.parse_args().sample

corpus = DDI2013()
model = registry.find("model", "mcpcnn").load()(labels=corpus.labels, attention=True, noise=0.1)
model.prepare(corpus.gold("train"))
examples = model.examples(corpus.gold("train"), training=True)
batches = list(TrainingBatches([len(example["tokens"]) for example in examples], model.batch_size, seed=0))
chosen = sorted(batches, key=lambda batch: len(examples[batch[0]]["tokens"]))[:: round(1 / sample)]
optimizer = torch.optim.AdamW(model.parameters(), fused=True)
for name, length in (("by length", None), ("padded to 150", 150)):
    start = time.perf_counter()
    for indices in chosen:
        batch = collate([examples[index] for index in indices])
        if length:
            batch |= {key: pad(batch[key], (0, length - batch[key].shape[1])) for key in ("tokens", "mask")}
        model.loss(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    seconds = (time.perf_counter() - start) * len(batches) / len(chosen)
    print(f"{name}: {seconds:.1f} s an epoch of {len(examples)} pairs, on {torch.get_num_threads()} threads")
