from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dermwave_train.data import load_dataset


class Folder:
    """A folder in which a test lays out photos and tables."""

    def __init__(self, path: Path):
        self.path = path

    def __truediv__(self, name):
        return Folder(self.path / name)

    def photos(self, *names, size=(8, 8)):
        for path in (self.path / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            pixels = np.random.default_rng(list(bytes(path))).integers(0, 256, (*size, 3), np.uint8)
            Image.fromarray(pixels).save(path)
        return self

    def table(self, text, name="labels.csv", encoding="utf-8"):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode(encoding))
        return self

    def load(self, **options):
        return load_dataset([self.path], **options)

    def labels(self, **options):
        return {sample.path.stem: sample.label for sample in self.load(**options).samples}

    def groups(self, **options):
        """The photos' names, in one string for each group."""
        dataset = self.load(**options)
        return sorted(
            " ".join(sorted(sample.path.stem for sample in dataset.samples if sample.group == group))
            for group in set(dataset.groups)
        )


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "clinic")


@pytest.fixture
def abc(folder):
    return folder.photos("a.jpg", "b.jpg", "c.jpg")
