"""One example for each pair, as whole words with the drug names blinded."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ddizoo.data.batching import Example
from ddizoo.features.sentence import Integers, Sentence
from ddizoo.features.windows import windows
from ddizoo.words import TOKEN

SPECIAL_WORDS = ("<pad>", "<unknown>", "<drug1>", "<drug2>", "<drugN>")
PAD, UNKNOWN, DRUG1, DRUG2, DRUGN = range(len(SPECIAL_WORDS))


def blinded_words(sentence: Sentence) -> tuple[list[str], Integers]:
    """A sentence's words in lower case, with "<drugN>" for each name, and the places [pairs, 2] of its pairs."""
    sentence = sentence.blinded()
    matches = list(TOKEN.finditer(sentence.text))
    words, tokens = [match[0].lower() for match in matches], sentence.mention_tokens([m.span() for m in matches])
    for position in (position for positions in tokens for position in positions):
        words[position] = SPECIAL_WORDS[DRUGN]
    return words, np.array([positions[0] for positions in tokens])[sentence.pairs]


class WordFeaturiser:
    """Gives `tokens` and `mask`, each [words], and the two mentions' `places` [2].

    The pair's own names become <drug1> and <drug2>, and all others <drugN>.

    Args:
        vocabulary: From word to id. It may be filled later.
        max_length: The most words in an example. Longer sentences are cut around each pair.
    """

    def __init__(self, vocabulary: Mapping[str, int], max_length: int = 150) -> None:
        self.vocabulary, self.max_length = vocabulary, max_length

    def __call__(self, sentences: Sequence[Sentence]) -> Iterator[Example]:
        for sentence in sentences:
            words, places = blinded_words(sentence)
            ids = np.array([self.vocabulary.get(word, UNKNOWN) for word in words])
            for kept, indices in windows(len(ids), places, self.max_length):
                moved, mask = np.searchsorted(kept, places[indices]), np.ones(len(kept), bool)
                tokens = np.tile(ids[kept], (len(indices), 1))
                np.put_along_axis(tokens, moved, [DRUG1, DRUG2], axis=1)
                for row, place, number in zip(tokens, moved, sentence.numbers[indices, None], strict=True):
                    yield {"tokens": row, "mask": mask, "places": place, "pair": number}
