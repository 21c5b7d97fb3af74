#!/usr/bin/env bash
# Train ddi-base and ddi-small anew, from the corpus and text under DDIZOO_DATA, and write them to ./runs/published.
set -euo pipefail
parts=runs/ddi2013-shipped
ddizoo benchmark ddi2013-shipped --rerun --model base-tagger --model base-rbert
gzip -dc "$DDIZOO_DATA"/pubmed/ddi-pool.jsonl.gz | grep -v '"pool": *"random"' >runs/screened.jsonl
ddizoo label "$DDIZOO_DATA"/{text/drug-labels.txt.gz,tac2018/training22.zip,tac2018/nlm180-2014-format.zip} \
  "$DDIZOO_DATA"/drug-labels/pk-ddi-brat.zip runs/screened.jsonl \
  --tagger $parts/base-tagger/seed-0 --teachers $parts/base-rbert/seed-0 \
  --exclude ddi2013 ddi2013-ner --output labelled/shipped.jsonl
for part in base-onepass base-cascade small-tagger small-onepass; do
  ddizoo benchmark ddi2013-shipped --rerun --model $part
done
for name in ddi-base ddi-small; do
  ddizoo benchmark ddi2013-extraction --rerun --model $name
  ddizoo publish runs/ddi2013-extraction/$name/seed-0 ./runs/published/$name
done
