"""Write the README's table and its plot of F1 against speed from the committed results.

python benchmarks/headline.py
"""

import re
from pathlib import Path

from msgspec.structs import replace

from ddizoo.leaderboard import render
from ddizoo.leaderboard.ranking import rankings
from ddizoo.leaderboard.results import read_result

ROOT = Path(__file__).parents[1]
ROWS = {
    "ddi2013-distilled": ["rbert-base-distilled", "cascade", "onepass-base-distilled", "onepass-distilled"],
    "ddi2013-base": ["rbert-base", "onepass-base"],
    "ddi2013-small": ["onepass", "rbert"],
    "ddi2013-words": ["bilstm", "mcpcnn-gauss", "svm-pairs"],
}
TABLE = re.compile(r"(?s)(?<=<!-- headline -->\n).*(?=<!-- /headline -->)")


def ranking():
    folders = (ROOT / "benchmarks/results" / suite / name for suite, names in ROWS.items() for name in names)
    [found] = rankings(read_result(path) for folder in folders for path in sorted(folder.glob("seed-*.json")))
    return replace(found, published=[])


def table(ranked):
    return render.markdown([ranked]).split("\n\n")[1] + "\n\n" + render.ranking_table(ranked).notes[-1] + "\n"


if __name__ == "__main__":
    ranked, readme = ranking(), ROOT / "README.md"
    readme.write_text(TABLE.sub(lambda _: table(ranked), readme.read_text(encoding="utf-8")), encoding="utf-8")
    (ROOT / "docs/headline.svg").write_text(render.plot(ranked), encoding="utf-8")
