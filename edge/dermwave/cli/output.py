"""Predictions on standard output, as a table, JSON Lines or CSV."""

import argparse
import csv
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict

from dermwave.cli.text import printable
from dermwave.model import HEADS, Prediction
from dermwave.model.rounding import score_text, threshold_text
from dermwave.services.files import spreadsheet_cell


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["table", "jsonl", "csv"], default="table")


def print_predictions(predictions: Iterable[Prediction], form: str, threshold: float) -> int:
    """Prints each as it comes. Returns the exit status: 1 if any photo was not judged."""
    rows = csv.writer(sys.stdout, lineterminator="\n")
    if form == "csv":
        rows.writerow(["image", "verdict", "score", "reason", *(f"{head}_score" for head in HEADS), "model"])
    elif form == "table":
        print(f"{'verdict':<14}  score  image")
    all_judged = True
    for prediction in predictions:
        all_judged &= not prediction.reason
        if form == "csv":
            rows.writerow(map(spreadsheet_cell, _csv_row(prediction)))
        else:
            print(json.dumps(asdict(prediction)) if form == "jsonl" else table_row(prediction, threshold))
    if form == "table":
        caution = "A score is not a risk, and no verdict rules out melanoma."
        print(f"\nSuspicious from {threshold_text(threshold)}. {caution}")
    return 0 if all_judged else 1


def _csv_row(prediction: Prediction) -> list[object]:
    heads = map((prediction.scores or {}).get, HEADS)
    return [
        prediction.image,
        prediction.verdict,
        prediction.score,
        prediction.reason,
        *heads,
        prediction.model,
    ]


def table_row(prediction: Prediction, threshold: float) -> str:
    score = "-" if prediction.score is None else score_text(prediction.score, threshold)
    reason = f"  ({prediction.reason})" if prediction.reason else ""
    return printable(f"{prediction.verdict:<14}  {score:<5}  {prediction.image}{reason}")
