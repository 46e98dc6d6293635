import csv
import os
from pathlib import Path

import pytest
from PIL import Image

from dermwave import Model
from dermwave.cli import main
from dermwave.synthetic import draw_lesion


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, each with a labels.csv."""
    folder = Path(os.environ.get("DERMWAVE_DATA") or "none")
    if not list(folder.glob("*/labels.csv")):
        pytest.skip("needs real dermoscopy photos: set DATA or DERMWAVE_DATA to the folder of data sets")
    return folder.resolve()


@pytest.fixture(scope="session")
def real_photos(real_data):
    """Six from each data set, spread over it."""
    sets = [sorted(table.parent.glob("images/*.jpg")) for table in sorted(real_data.glob("*/labels.csv"))]
    return [photo for photos in sets for photo in photos[:: len(photos) // 6][:6]]


@pytest.fixture(scope="session")
def model():
    return Model.load()


@pytest.fixture(scope="session")
def mole():
    return draw_lesion(1, irregularity=0.9)


@pytest.fixture
def dermwave(capsys):
    """Runs the command line, and returns its exit status, standard output and standard error."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """A synthetic data set: 40 lesions, half of them melanomas, and a second photo of every fourth."""
    folder = tmp_path_factory.mktemp("data") / "clinic"
    (folder / "images").mkdir(parents=True)
    lines = ["image,label,lesion_id,patient_id"]
    for lesion in range(40):
        label = "melanoma" if lesion % 2 else "nevus"
        photo = draw_lesion(100 + lesion, irregularity=0.35 * (lesion % 2) + 0.12 * (lesion % 5))
        for view, image in enumerate([photo, photo.rotate(180)][: 2 if lesion % 8 < 2 else 1]):
            image.save(folder / f"images/secret_name_{lesion}_{view}.jpg", quality=90)
            lines.append(f"images/secret_name_{lesion}_{view}.jpg,{label},L{lesion},secret_patient_{lesion}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def save_as_unseen(photo, path):
    """Cropped off centre, which no fingerprint survives, and brought back to its size."""
    with Image.open(photo) as image:
        kept = (image.width // 12, image.height // 12, *image.size)
        image.resize(image.size, box=kept).save(path, quality=95)


@pytest.fixture(scope="session")
def unseen_photos(real_data, tmp_path_factory):
    """Class folders of 60 real lesions each, cropped and renamed so that no model knows them."""
    folder = tmp_path_factory.mktemp("unseen")
    with (real_data / "ham10000/labels.csv").open(encoding="utf-8") as table:
        lesions = {row["lesion_id"]: row for row in csv.DictReader(table)}.values()
    for label in ("melanoma", "nevus"):
        (folder / label).mkdir()
        for number, row in enumerate([row for row in lesions if row["label"] == label][:60]):
            save_as_unseen(real_data / "ham10000" / row["image"], folder / label / f"{label}_{number}.jpg")
    return folder


@pytest.fixture(scope="session")
def four_classes(real_data, tmp_path_factory):
    """Two clinics' label tables, each with 15 real lesions of each class, which no model knows."""
    root = tmp_path_factory.mktemp("four_classes")
    lesions = {
        s.lesion: s
        for s in pytest.importorskip("dermwave_train.data").load_dataset([real_data / "ham10000"]).samples
    }
    for half, name in enumerate(("north", "south")):
        (root / name).mkdir()
        lines = ["image,diagnosis,skin_tone"]
        for label in ("melanoma", "other_cancer", "nevus", "other_harmless"):
            for sample in [s for s in lesions.values() if s.label == label][half:30:2]:
                save_as_unseen(sample.path, root / name / f"{len(lines)}.jpg")
                lines.append(f"{len(lines)}.jpg,{sample.diagnosis},type {1 + len(lines) % 2}")
        (root / name / "labels.csv").write_text("\n".join(lines))
    return [root / "north", root / "south"]
