#!/usr/bin/env bash
# Train the five word2vec channels of the ddi2013-words suite into ./vectors, from the text under DDIZOO_DATA.
set -euo pipefail
text=$DDIZOO_DATA/text pool=$DDIZOO_DATA/pubmed/ddi-pool.jsonl.gz
ddizoo embed "$text" "$pool" --output vectors/all.bin
ddizoo embed "$text/ohsumed.txt.gz" --output vectors/clinical.bin
ddizoo embed "$text/pharmacology.txt.gz" --output vectors/pharmacology.bin
ddizoo embed "$pool" --output vectors/pubmed.bin
ddizoo embed "$text/drug-labels.txt.gz" --epochs 15 --output vectors/labels.bin
