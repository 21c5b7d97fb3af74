#!/usr/bin/env bash
# Write the model-labelled sentences of the ddi2013-distilled suite, from the text under DDIZOO_DATA.
# The suites ddi2013-base and ddi2013-ner come first: their runs are the teachers and the tagger.
set -euo pipefail
ddizoo label "$DDIZOO_DATA"/{text/drug-labels.txt.gz,tac2018/training22.zip,tac2018/nlm180-2014-format.zip} \
  "$DDIZOO_DATA"/{drug-labels/pk-ddi-brat.zip,pubmed/ddi-pool.jsonl.gz,text/pharmacology.txt.gz} \
  --tagger runs/ddi2013-ner/tagger-base/seed-1 --teachers runs/ddi2013-base/rbert-{base,roberta,bert}/seed-? \
  --exclude ddi2013 ddi2013-ner --output labelled/ddi2013.jsonl
