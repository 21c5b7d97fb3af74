"""What a label tagger is told of a sentence, and how its scores become interactions."""

import numpy as np
import pytest
from msgspec.structs import replace

from ddizoo.core.records import Document, Mention
from ddizoo.features.label_codec import KINDS, PK_CODES, LabelCodec
from ddizoo.features.labelwise import ANOTHER_DRUG, NAME, LabelFeaturiser
from ddizoo.features.span_tags import TAGS, to_tags
from ddizoo.formats.tac_xml import PK, PRECIPITANT
from ddizoo.nn.encoder import Encoder


@pytest.fixture
def wordpieces(encoder):
    return Encoder(str(encoder), None, 128, 0, None).wordpieces


def hinted_words(featuriser, document):
    return {
        document.text[start:end]: hint
        for example in featuriser(document)
        for (start, end), hint in zip(example["offsets"], example["own"], strict=True)
        if hint
    }


def test_the_linker_tells_the_labels_ingredient_from_other_drugs(wordpieces):
    label = Document(text="Xarelto is a tablet. Ketoconazole raises rivaroxaban levels.", meta={"drug": "Xarelto"})
    assert hinted_words(LabelFeaturiser(wordpieces), label) == {"Xarelto": NAME}
    linking = LabelFeaturiser(wordpieces, link_names=True)
    expected = {"Xarelto": NAME, "rivaroxaban": NAME, "Ketoconazole": ANOTHER_DRUG}
    assert hinted_words(linking, label) == expected

    answered = replace(label, mentions=[Mention(id="m", spans=[(13, 19)], type=PRECIPITANT)])
    assert hinted_words(linking, answered) == expected


@pytest.mark.parametrize("shared", [False, True])
def test_only_sentences_with_no_mention_are_shared_between_corpora(wordpieces, shared):
    mention = Mention(id="m", spans=[(0, 8)], type=PRECIPITANT)
    text, sentences = "Rifampin lowers it. Food has no effect.", [(0, 19), (20, 39)]
    label = Document(text=text, sentences=sentences, mentions=[mention], meta={"auxiliary": True})
    examples = LabelCodec([PK], shared_negatives=shared).examples(LabelFeaturiser(wordpieces), [label], training=True)
    assert [bool(example["auxiliary"][0]) for example in examples] == [True, not shared]


@pytest.mark.parametrize(("margin", "count"), [(0.0, 1), (1.0, 2)])
def test_the_margin_sets_how_many_pk_codes_are_given(margin, count):
    tags = 9 * np.eye(TAGS)[[to_tags(1, [np.array([0])] if kind == PRECIPITANT else [])[0] for kind in KINDS]]
    codec = LabelCodec([PK], code_margin=margin)
    codes = [5, 4.5, *[0] * (len(PK_CODES) - 2)]
    scores = np.concatenate([tags.flatten(), [3], codes, np.zeros(sum(codec.widths[3:]))])[None]
    [found] = codec.decode([Document(text="Rifampin")], [{(0, 0): (np.array([[0, 8]]), scores)}])
    assert [relation.attributes["pk_code"] for relation in found.relations] == list(PK_CODES[:count])
