"""Print the pairs a second of Flair's RelationClassifier, for records on standard input. `speed.py --flair` runs it.

Flair needs an older transformers than ddizoo, so it has an environment of its own. Its limits on the gap between two
drugs and on the context are lifted, so that it reads whole sentences too. It would read each pair in both
directions, which the task does not need, so it is given every other one.
"""

import json
import re
import sys
import time

import torch
from flair.data import Dictionary, Sentence, Token
from flair.embeddings import TransformerDocumentEmbeddings
from flair.models import RelationClassifier
from flair.models.relation_classifier_model import EntityMask


def sentences(records):
    for record in records:
        for start, end in record["sentences"]:
            spans = [m["spans"][0] for m in record["mentions"] if start <= m["spans"][0][0] < end]
            if len(spans) > 1:
                words = list(re.compile(r"\w+|[^\w\s]").finditer(record["text"], start, end))
                sentence = Sentence([Token(word[0]) for word in words])
                for a, b in spans:
                    inside = [index for index, word in enumerate(words) if word.start() < b and a < word.end()]
                    sentence[inside[0] : inside[-1] + 1].set_label("drug", "drug")
                yield sentence


def main():
    encoder, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    labels, records = Dictionary(add_unk=False), [json.loads(line) for line in sys.stdin]
    for label in ("advise", "effect", "int", "mechanism"):
        labels.add_item(label)
    lifted = {"max_allowed_tokens_between_entities": None, "max_surrounding_context_length": None}
    embeddings = TransformerDocumentEmbeddings(encoder)
    model = RelationClassifier(embeddings, labels, "ddi", "drug", encoding_strategy=EntityMask(), **lifted).eval()
    model.predict(list(sentences(records[:1])))
    start = time.perf_counter()
    pairs = model.transform_sentence(list(sentences(records)))[::2]
    model.predict(pairs)
    print(len(pairs) / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
