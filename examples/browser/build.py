"""Builds the static page around a portable file: python build.py portable.onnx FOLDER, after `npm ci`."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import onnx
from jinja2 import Environment, FileSystemLoader

from dermwave.model.rounding import threshold_text
from dermwave.services.web import words

HERE = Path(__file__).parent
RUNTIME = HERE / "node_modules/onnxruntime-web/dist"
PIS_PAGE = Path(words.__file__).with_name("static")


def build(portable: Path, folder: Path) -> None:
    # onnxruntime-web cannot read a model's metadata, so the page is given it.
    metadata = {entry.key: entry.value for entry in onnx.load(portable).metadata_props}
    threshold, card = float(metadata["dermwave.threshold"]), json.loads(metadata["dermwave.card"])
    facts = {
        "words": words.WORDS,
        "reasons": [
            reason and words.plain_reason(reason) for reason in json.loads(metadata["dermwave.reasons"])
        ],
        "threshold": threshold,
        "thresholdText": threshold_text(threshold),
    }
    templates = Environment(loader=FileSystemLoader(HERE / "page"), autoescape=True)
    page = templates.get_template("index.html").render(
        facts=facts, card=card, model=metadata["dermwave.model"]
    )

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")
    copies = {
        "portable.onnx": portable,
        "page.css": PIS_PAGE / "page.css",
        **{name: HERE / "page" / name for name in ("page.js", "judge.js", "rounding.js")},
        "ort.js": RUNTIME / "ort.wasm.bundle.min.mjs",
        "ort-wasm-simd-threaded.wasm": RUNTIME / "ort-wasm-simd-threaded.wasm",
    }
    version = hashlib.sha256(page.encode())
    for name, source in copies.items():
        version.update(shutil.copyfile(source, folder / name).read_bytes())
    worker = templates.get_template("offline.js").render(version=version.hexdigest(), files=["./", *copies])
    (folder / "offline.js").write_text(worker, encoding="utf-8")


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
