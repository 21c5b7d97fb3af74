"""One example for each sentence of a drug label, with nothing known of its mentions."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ddizoo.core.records import Document
from ddizoo.features.batching import Example
from ddizoo.features.wordpieces import Wordpieces
from ddizoo.text import add_names, load_linker, shipped_vocabulary
from ddizoo.text.label_drug import label_drug_mentions
from ddizoo.text.words import TOKEN

OTHER, NAME, FREQUENT, ANOTHER_DRUG = range(4)
FREQUENT_SHARE = 0.15


class LabelFeaturiser:
    """Gives `tokens`, `mask`, `word` and `own`, each [tokens], and `offsets` [tokens, 2].

    `word` marks the first token of each word or mark, and `offsets` holds that whole word's place in the document.
    `own` hints at the label's own drug: 1 for a word of its name, and 2 for a word that is rare in English (three
    wordpieces or more) but frequent in this label, as its generic name is. `hints` counts its values.

    With `link_names`, a name that the vocabulary knows gets 1 if it links to the label's drug, and 3 if it does not.
    """

    hints = 3

    def __init__(self, wordpieces: Wordpieces, link_names: bool = False) -> None:
        self.wordpieces, self.link_names = wordpieces, link_names
        if link_names:
            self.hints = ANOTHER_DRUG + 1

    def __call__(self, document: Document) -> Iterator[Example]:
        spans = document.sentence_spans()
        texts = [document.text[start:end] for start, end in spans]
        words = [list(TOKEN.finditer(text)) for text in texts]
        frequency = Counter(word for matches in words for word in {match[0].lower() for match in matches})
        name = {word for word in TOKEN.findall(str(document.meta.get("drug", "")).lower()) if len(word) > 3}
        often = max(3, FREQUENT_SHARE * len(texts))
        linked = _linked_hints(document) if self.link_names else np.zeros(len(document.text), np.int8)
        for (shift, _), matches, (ids, offsets) in zip(spans, words, self.wordpieces.split(texts), strict=True):
            if not matches:
                continue
            places = np.array([match.span() for match in matches])
            owner = np.searchsorted(places[:, 1], [start for start, _ in offsets], "right").clip(max=len(places) - 1)
            pieces = np.bincount(owner, minlength=len(places))
            own = np.array(
                [
                    NAME if word in name else FREQUENT if count >= 3 and frequency[word] >= often else OTHER
                    for word, count in zip((match[0].lower() for match in matches), pieces, strict=True)
                ]
            )
            known = linked[shift + places[:, 0]]
            own = np.where((own == OTHER) | (known == NAME), known, own)
            first = np.diff(owner, prepend=-1) > 0
            for start in range(0, len(ids), self.wordpieces.limit):
                part = slice(start, start + self.wordpieces.limit)
                if first[part].any():
                    aligned = {"word": first[part], "own": own[owner[part]], "offsets": shift + places[owner[part]]}
                    yield self.wordpieces.wrap(ids[part], **aligned)


def _linked_hints(document: Document) -> NDArray[np.int8]:
    """A hint for each character of the text. The document's own mentions are the answers, so they are not read."""
    bare = replace(document, mentions=[], relations=[], negated=[], pairs=None)
    linked = load_linker().link(add_names(bare, shipped_vocabulary()))
    own, hints = label_drug_mentions(linked), np.zeros(len(document.text), np.int8)
    for mention in linked.mentions:
        for start, end in mention.spans:
            hints[start:end] = NAME if mention.id in own else ANOTHER_DRUG
    return hints
