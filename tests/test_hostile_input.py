"""Input past the stated limits, damaged files, and text that breaks other tools."""

import gzip
import json
import sys
import zipfile
from pathlib import Path
from random import Random

import pytest
from helpers import marked
from test_readers import ARTICLES, SPL

import ddizoo
from ddizoo import DdizooError, Document
from ddizoo.formats.jsonl import encode

CAPPED = """
import resource, sys
from ddizoo.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
sys.exit(min(main(["convert", name]) for name in sys.argv[1:]))
"""
TEXT = "Naïve 💊 β\u00a0x:\r\nTNF-β blockers raise é-warfarin."
FIRST, SECOND = ((TEXT.index(name), TEXT.index(name) + len(name)) for name in ("TNF-β blockers", "é-warfarin"))
IN_XML = TEXT.replace("\r\n", "&#13;&#10;")
ANNOTATED = {
    "b.jsonl": encode(marked(TEXT.replace("TNF-β blockers", "[TNF-β blockers]").replace("é-warfarin", "[é-warfarin]"))),
    "ddi.xml": f"""<document id="d"><sentence id="s" text="{IN_XML}">
        <entity id="a" charOffset="{FIRST[0]}-{FIRST[1] - 1}" type="group" text="TNF-β blockers"/>
        <entity id="b" charOffset="{SECOND[0]}-{SECOND[1] - 1}" type="drug" text="é-warfarin"/>
        <pair id="p" e1="a" e2="b" ddi="true" type="effect"/></sentence></document>""",
    "tac.xml": f"""<Label drug="X" setid="s"><Sentences><Sentence id="1" section="34073-7" LabelDrug="X">
        <SentenceText>{IN_XML}</SentenceText>
        <Mention id="M1" type="Precipitant" span="{FIRST[0]} 14" str="TNF-β blockers"/>
        <Mention id="M2" type="Trigger" span="{SECOND[0]} 10" str="é-warfarin"/>
        <Interaction id="I1" type="Unspecified interaction" trigger="M2" precipitant="M1"/>
        </Sentence></Sentences></Label>""",
    "bioc.xml": f"""<collection><document><id>1</id><passage><offset>0</offset><text>{IN_XML}</text>
        <annotation id="a"><infon key="type">drug</infon><location offset="{FIRST[0]}" length="14"/></annotation>
        <annotation id="b"><location offset="{SECOND[0]}" length="10"/><text>é-warfarin</text></annotation>
        <relation id="r"><node refid="a"/><node refid="b"/></relation></passage></document></collection>""",
    "bioc.json": json.dumps(
        {
            "documents": [
                {
                    "id": "1",
                    "passages": [
                        {
                            "offset": 0,
                            "text": TEXT,
                            "annotations": [
                                {"id": str(a), "infons": {}, "locations": [{"offset": a, "length": b - a}]}
                                for a, b in (FIRST, SECOND)
                            ],
                        }
                    ],
                }
            ]
        }
    ),
    "a.pubtator": f"1|t|{TEXT[: FIRST[0] - 2]}.\r\n1|a|{TEXT[FIRST[0] :]}\r\n"
    + "".join(f"1\t{a}\t{b}\t{TEXT[a:b]}\tChemical\r\n" for a, b in (FIRST, SECOND)),
    "brat.ann": "T1\tgroup {} {}\tTNF-β blockers\nT2\tdrug {} {}\té-warfarin\nR1\teffect Arg1:T1 Arg2:T2\n".format(
        *FIRST, *SECOND
    ),
}
LABEL = {"results": [{"set_id": "s", "openfda": {"generic_name": ["X"]}, "drug_interactions": ["Avoid azoles."]}]}
SAMPLES = {
    name: content if isinstance(content, bytes) else content.encode()
    for name, content in (ARTICLES | ANNOTATED | {"spl.xml": SPL, "fda.json": json.dumps(LABEL)}).items()
}


@pytest.fixture(autouse=True)
def brat_text(in_scratch_folder):
    Path("brat.txt").write_bytes(TEXT.encode())


@pytest.mark.parametrize("name", ANNOTATED)
def test_offsets_count_characters(name):
    Path(name).write_bytes(SAMPLES[name])
    [document] = ddizoo.read(name)
    assert [document.text[slice(*m.spans[0])] for m in document.mentions] == ["TNF-β blockers", "é-warfarin"]


def damaged(content, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(content) + 1)
        end = start + random.choice([0, 1, 2, 8, 40])
        filler = [b"", b"-1", b"9" * 30, b"null", b"[]", b"{}", b'"', b"\n", b"\t", b"\0", b"\xff", b"<", b";", b" "]
        content = content[:start] + random.choice([*filler, content[start:end] * 2]) + content[end:]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_valid_records_or_an_error_of_ours(name):
    random, errors = Random(name), []
    for _ in range(300):
        Path(name).write_bytes(damaged(SAMPLES[name], random))
        documents = list(ddizoo.read(name, on_error=errors.append))
        ddizoo.write(documents, "again.jsonl")
        assert [(d.text, d.mentions) for d in ddizoo.read("again.jsonl")] == [(d.text, d.mentions) for d in documents]
    assert errors and all(isinstance(error, DdizooError) for error in errors)


def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(python):
    filler = gzip.compress(b"x" * (1 << 24)) * 128  # 2 GiB
    openings = {"a.jsonl": '{"text": "', "a.json": '[{"text": "', "a.csv": "text\n", "a.ris": "TY  - ", "a.txt": ""}
    for name, opening in (openings | {"a.xml": '<document id="'}).items():
        Path(f"{name}.gz").write_bytes(gzip.compress(opening.encode()) + filler)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    written = {
        "long.jsonl": json.dumps({"text": "x" * 5_000_001}),
        "deep.xml": "<Label>" + "<a>" * 100_000,
        "deep.json": '[{"text": "a", "meta": ' + "[" * 100_000 + "]" * 100_000 + "}]",
        "deep.jsonl": '{"text": "a", "b": ' + "[" * 100_000 + "]" * 100_000 + "}",
        "laughs.xml": f'<!DOCTYPE document [<!ENTITY e0 "ha">{entities}]><document id="&e10;">&e10;</document>',
    }
    for name, content in written.items():
        Path(name).write_text(content)
    names = [*(f"{name}.gz" for name in (*openings, "a.xml")), *written]
    outcome = python("-c", CAPPED, *names)
    assert (outcome.status, outcome.out) == (1, "") and "Traceback" not in outcome.err
    assert [name for name in names if f"error: {name}: " not in outcome.err] == []
    assert "128 MiB" in outcome.err and "5,000,000 characters" in outcome.err


def test_the_limit_is_on_a_record_and_not_on_a_file(monkeypatch):
    monkeypatch.setattr(sys.modules["ddizoo.formats.sources"], "MAX_RECORD_BYTES", 800_000)
    ddizoo.write([Document(text="x" * 50_000)] * 40, "many.jsonl")
    Path("many.csv").write_text("text\n" + ("x" * 50_000 + "\n") * 40)
    assert len(list(ddizoo.read("many.jsonl"))) == len(list(ddizoo.read("many.csv"))) == 40


def test_an_archive_is_read_in_place_and_only_up_to_its_limit(monkeypatch, tmp_path):
    Path("inner").mkdir()
    with zipfile.ZipFile("inner/a.zip", "w") as archive:
        for name in ("../out.txt", str(tmp_path / "absolute.txt")):
            archive.writestr(zipfile.ZipInfo(name), "Some text.")
    before = set(tmp_path.rglob("*"))
    assert [document.text for document in ddizoo.read("inner/a.zip")] == ["Some text."] * 2
    assert set(tmp_path.rglob("*")) == before
    monkeypatch.setattr(sys.modules["ddizoo.formats.sources"], "MAX_UNPACKED_BYTES", 15)
    with pytest.raises(DdizooError, match="unpacks to over"):
        list(ddizoo.read("inner/a.zip"))
