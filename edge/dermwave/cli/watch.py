"""`dermwave watch`"""

import argparse
import time
from pathlib import Path

from dermwave.cli import add_model, tell
from dermwave.cli.output import table_row
from dermwave.cli.systemd import add_unit, print_unit
from dermwave.errors import DermwaveError
from dermwave.model import Model, Prediction
from dermwave.services.resultlog import ResultLog
from dermwave.services.watch import Watcher

_PAUSE_SECONDS = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where photos arrive")
    parser.add_argument("--log", metavar="FILE", type=Path, help="default: DIR/dermwave-log.jsonl")
    add_model(parser)
    add_unit(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise DermwaveError(f"no such folder: {arguments.folder}")
    model = Model.load(arguments.model)
    if arguments.unit:
        return print_unit(arguments.argv)
    with ResultLog(arguments.log or arguments.folder / "dermwave-log.jsonl") as log:
        watcher, trouble = Watcher(model, arguments.folder, log), None
        tell(f"watching {arguments.folder}, logging to {log.path}; Ctrl-C stops")
        while True:
            started, judged = time.monotonic(), 0
            try:
                for record in watcher.poll():
                    prediction = Prediction(*(record[key] for key in ("image", "verdict", "score", "reason")))
                    print(table_row(prediction, model.threshold), flush=True)
                    judged, trouble = judged + 1, None
            except BrokenPipeError:
                raise
            except OSError as error:
                if trouble != error.errno:
                    tell(f"waiting, with no photo lost: {error}")
                trouble = error.errno
            # Looking through a very large folder must not keep a core busy.
            time.sleep(_PAUSE_SECONDS + (0 if judged else 5 * (time.monotonic() - started)))
