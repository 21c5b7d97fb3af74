"""The fast paths give what the plain model gives."""

import numpy as np
import pytest
import torch
from ddizoo_plugins.relations.cascade import Cascade
from helpers import marked, tiny_encoder_of

import ddizoo
from ddizoo import DdizooError
from ddizoo.nn import precision
from ddizoo.nn.graphs import BARRED, RECORDABLE
from ddizoo.nn.int8 import Int8Linear, allow_int8
from ddizoo.nn.packed import PackedLinear

CPU = torch.device("cpu")


@pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="needs AVX2")
def test_int8_is_close_ignores_the_batch_and_follows_the_weights():
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(512, 520).eval(), torch.randn(3, 7, 512) * torch.tensor([1, 100, 0])[:, None, None]
    layer = Int8Linear.sharing(layer)
    for _ in range(2):
        with torch.no_grad():
            exact = layer(values)
            with precision.autocast("int8", CPU):
                rounded, alone = layer(values), layer(values[:1, :2])
            assert torch.equal(layer(values), exact) and not torch.equal(rounded, exact)
            assert ((rounded - exact).norm(dim=-1) / exact.norm(dim=-1)).max() < 0.02
            torch.testing.assert_close(alone, rounded[:1, :2])
            layer.weight.normal_()


@pytest.mark.skipif(not torch.cpu._is_avx512_bf16_supported(), reason="needs bf16 instructions")
def test_a_packed_layer_gives_the_plain_ones_results_and_follows_its_weights():
    torch.manual_seed(0)
    plain, values = torch.nn.Linear(96, 200).eval(), torch.randn(5, 30, 96)
    packed = PackedLinear.sharing(plain)
    for changed in (plain.weight, plain.bias, plain.weight):
        with torch.no_grad(), precision.autocast("bf16-mixed", CPU):
            torch.testing.assert_close(packed(values), plain(values))
            changed.normal_()


def test_a_cascade_rereads_a_crowded_sentence_only_for_its_least_sure_pairs(trained, monkeypatch):
    first, second = ddizoo.load(trained, "cpu"), ddizoo.load(trained, "cpu")
    cascade = Cascade(first=first, second=second, labels=first.labels)
    cascade.threshold, reread = np.float32(1), []
    score = second.scored_pairs
    monkeypatch.setattr(
        second, "scored_pairs", lambda shown, precision: reread.extend(shown) or score(shown, precision)
    )
    crowded, usual = marked("[a], " * 20 + "raise [b]"), marked("[a] and [b] raise [c]")
    monkeypatch.setattr("ddizoo_plugins.relations.cascade.MOST_REREAD", 10 * len(crowded.text))
    assert len(cascade.probabilities([crowded, usual])) == 210 + 3
    assert [len(document.pairs) for document in reread] == [10, 3]
    confidence = {key[1:]: max(row) for key, row in first.probabilities([crowded]).items()}
    assert max(map(confidence.get, reread[0].pairs)) <= sorted(confidence.values())[9] + 0.01


def test_the_fastest_precision_is_the_default_for_prediction(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx2_supported", lambda: True)
    for amx, expected in ((True, "bf16-mixed"), (False, "int8")):
        for name in ("_is_amx_tile_supported", "_is_avx512_bf16_supported"):
            monkeypatch.setattr(torch.cpu, name, lambda amx=amx: amx)
        assert precision.for_prediction("auto", CPU) == expected
    with pytest.raises(DdizooError, match="int8 needs"):
        precision.for_prediction("int8", torch.device("cuda"))


def test_what_int8_does_not_round_runs_in_bf16_where_the_cpu_has_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx2_supported", lambda: True)
    for bf16, expected in ((True, torch.bfloat16), (False, torch.float32)):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda bf16=bf16: bf16)
        allow_int8(narrow := torch.nn.Sequential(torch.nn.Linear(8, 8)).eval())
        with precision.autocast("int8", CPU):
            assert narrow(torch.ones(1, 8)).dtype == expected


@pytest.mark.parametrize("kind", RECORDABLE)
def test_the_mask_of_a_graph_gives_the_states_of_a_plain_pass(kind):
    torch.manual_seed(0)
    model, embedded = tiny_encoder_of(kind).eval(), torch.randn(2, 40, 64)
    mask = torch.arange(40) < torch.tensor([[40], [25]])
    fixed = BARRED * ~mask[:, None, None]
    plain, masked = (model(inputs_embeds=embedded, attention_mask=one)[0][mask] for one in (mask, fixed))
    torch.testing.assert_close(masked, plain)
