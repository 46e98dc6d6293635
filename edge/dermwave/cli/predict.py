"""`dermwave predict`"""

import argparse
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dermwave.cli import add_jobs, add_model
from dermwave.cli.output import add_format, print_predictions
from dermwave.errors import DermwaveError
from dermwave.imaging.folders import photos_in
from dermwave.model import Model, Prediction
from dermwave.services.batch import Judge, predict_all
from dermwave.services.files import write_atomically

_MOST_NAME_BYTES = 232  # With its ending, 255: the most that Linux takes.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a photo, or a folder of them")
    add_model(parser)
    add_format(parser)
    parser.add_argument(
        "--explain", metavar="DIR", type=Path, help="write a picture of what was measured in each photo"
    )
    parser.add_argument(
        "--one-lesion", action="store_true", help="all the photos show one lesion: give one verdict"
    )
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    model = Model.load(arguments.model, with_id=arguments.format != "table")
    photos = [photo for path in arguments.paths for photo in _photos_at(path)]
    judge = _explaining(model, arguments.explain) if arguments.explain else model.predict
    predictions: Iterable[Prediction] = _with_progress(
        predict_all(judge, photos, arguments.jobs), len(photos)
    )
    if arguments.one_lesion:
        lesion = Prediction.of_lesion(list(predictions), model.threshold)
        predictions = [replace(lesion, image=", ".join(map(str, arguments.paths)))]
    return print_predictions(predictions, arguments.format, model.threshold)


def _photos_at(path: Path) -> list[Path]:
    photos = list(photos_in(path)) if path.is_dir() else [path]
    if not photos:
        raise DermwaveError(f"no photos in the folder {path}")
    return photos


def _explaining(model: Model, folder: Path) -> Judge:
    """A judge that also writes each photo's picture."""
    from dermwave.model.explanation import explain, require_explainable

    require_explainable(model)

    def judge(photo: Path) -> Prediction:
        prediction, picture = explain(model, photo)
        path = folder / _picture_name(photo)
        if picture:
            write_atomically(path, picture)
        else:
            path.unlink(missing_ok=True)  # An earlier photo's picture would mislead.
        return prediction

    return judge


def _picture_name(photo: Path) -> str:
    name = photo.name[:100]
    while len(os.fsencode(name)) > _MOST_NAME_BYTES:
        name = name[:-1]
    # Cameras reuse names, and one mole's picture must never replace another's.
    return f"{name}.{zlib.crc32(bytes(photo.absolute())):08x}.explained.png"


def _with_progress(predictions: Iterable[Prediction], total: int) -> Iterator[Prediction]:
    if total == 1 or not sys.stderr.isatty():
        yield from predictions
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # No helper thread: the workers are about to be forked.
    with tqdm(predictions, total=total, unit=" photos", leave=False) as bar:
        for prediction in bar:
            if sys.stdout.isatty():
                with bar.external_write_mode():  # The row goes above the bar.
                    yield prediction
            else:
                yield prediction
