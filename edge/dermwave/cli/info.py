"""`dermwave info`"""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from dermwave.cli.text import printable
from dermwave.model import Model
from dermwave.model.metadata import BORROWED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="FILE", nargs="?", help="default: the built-in model")
    parser.add_argument("--format", choices=["table", "json"], default="table")


def run(arguments: argparse.Namespace) -> int:
    model = Model.load(arguments.model)
    metadata = model.metadata
    facts = {
        "model": arguments.model or "built-in",
        "id": model.id,
        "feature_set": metadata.feature_set.name,
        "feature_set_version": metadata.feature_set.version,
        "features": len(metadata.feature_set.names),
        "wavelet": metadata.bank.name,
        "threshold": metadata.threshold,
        "heads": list(metadata.heads),
        "gate": _about_gate(model),
        **metadata.card,
    }
    print(json.dumps(facts, indent=2) if arguments.format == "json" else "\n".join(outline(facts)))
    return 0


def _about_gate(model: Model) -> str:
    if not model.gate:
        return "none; only the plain rules and the novelty check refuse a photo"
    whose = "the built-in model's" if model.metadata.gate == BORROWED else "in the file"
    return f"{whose}; {model.gate.licence}"


def outline(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    """Nested facts as indented lines for a person to read."""
    for key, value in facts.items():
        label = indent + printable(key.replace("_", " ")) + ":"
        if isinstance(value, dict):
            yield label
            yield from outline(value, indent + "  ")
        elif isinstance(value, list):
            yield label
            yield from (f"{indent}  - {printable(str(item))}" for item in value)
        else:
            yield f"{label} {value:.4g}" if isinstance(value, float) else f"{label} {printable(str(value))}"
