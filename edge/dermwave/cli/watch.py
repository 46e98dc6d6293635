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

_RETRY_SECONDS = 1.0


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
        watcher, trouble = Watcher(model, arguments.folder, log, warn=tell), None
        tell(f"watching {arguments.folder}, logging to {log.path}; Ctrl-C stops")
        for changed in watcher.inbox.changes():
            try:
                for result in watcher.poll(changed):
                    prediction = Prediction(*(result[key] for key in ("image", "verdict", "score", "reason")))
                    print(table_row(prediction, model.threshold), flush=True)
                    trouble = None
            except BrokenPipeError:
                raise
            except (OSError, DermwaveError) as error:  # The log's disk is full, or the log is being edited.
                if trouble != str(error):
                    tell(f"waiting, with no photo lost: {error}")
                trouble = str(error)
                time.sleep(_RETRY_SECONDS)
    return 0
