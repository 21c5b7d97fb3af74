"""The model card, generated from a checkpoint's manifest alone."""

import yaml

from ddizoo.hub.manifest import Manifest
from ddizoo.templates import render

FIGURES = ("f1", "precision", "recall")


def card(manifest: Manifest, name: str) -> str:
    licences = sorted({step.licence for step in manifest.history}) or ["unknown"]
    metadata: dict[str, object] = {
        "library_name": "ddizoo",
        "tags": ["ddizoo", "drug-drug-interaction", manifest.task],
        # Weights are bound by the terms of everything that they were trained on.
        "license": next((one for one in licences if "-nc" in one), licences[0] if len(licences) == 1 else "other"),
    }
    if "/" in (encoder := manifest.options.get("encoder", "")):
        metadata["base_model"] = encoder
    for last in manifest.history[-1:]:
        results = [
            {
                "task": {"type": "relation-extraction"},
                "dataset": {"name": last.data, "type": last.data, "split": split},
                "metrics": [
                    {"type": key, "name": last.measure if key == "f1" else key, "value": round(scores[key], 4)}
                    for key in FIGURES
                    if key in scores
                ],
            }
            for split, scores in last.scores.items()
        ]
        metadata["model-index"] = [{"name": name.rpartition("/")[2], "results": results}]
    return render(
        "card.md",
        name=name,
        manifest=manifest,
        metadata=yaml.safe_dump(metadata, sort_keys=False),
        recipes=[yaml.safe_dump(step.recipe, sort_keys=False) for step in manifest.history],
    )
