import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "examples"
EXAMPLES = sorted(set(FOLDER.glob("*.py")) - {FOLDER / "from_camera.py"})  # That one runs beside its camera.


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples_run(example, mole, serving, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mole.save("mole.jpg")
    with serving() as (link, _):
        arguments = {"post_photo": [link, "mole.jpg"], "own_pipeline": ["mine.onnx"]}.get(
            example.stem, ["mole.jpg"]
        )
        monkeypatch.setattr(sys, "argv", [str(example), *arguments])
        runpy.run_path(str(example))
    assert capsys.readouterr().out.split()[0] == (
        "Drew" if example.stem == "draw_synthetic" else "suspicious"
    )
