"""What users have stored must open in every later release. Add a fixture for each new format, and change none."""

from pathlib import Path

import pytest
from helpers import marked

import ddizoo

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_checkpoint_of_format_1_predicts_as_it_did():
    model = ddizoo.load(FIXTURES / "checkpoint-1", "cpu")
    [found] = model.probabilities([marked("[Rifampin] lowers levels of [warfarin].")], "32-true").values()
    assert found == pytest.approx([0.25368, 0.1097, 0.11797, 0.11222, 0.40643], abs=1e-4)


def test_a_result_of_format_1_verifies(cli):
    [row] = cli("leaderboard", "fixture", "--results", FIXTURES / "results-1", "--verify", "--format=json").json
    assert (row["model"], round(row["mean"], 4)) == ("rbert", 0.3529)
