import csv
import json

from dermwave_train.study import cells, search


def test_the_lesion_study_ranks_the_model_that_train_fits(four_classes, dermwave, tmp_path, monkeypatch):
    fitted, fit = set(), cells.fit_heads
    monkeypatch.setattr(search, "FOLDS", 3)
    monkeypatch.setattr(
        cells,
        "fit_heads",
        lambda design, contrasts, examples: (
            fitted.add((design.scaling.axes, contrasts, examples.views.shape[::2]))
            or fit(design, contrasts, examples)
        ),
    )
    options = ["--features", "lesion", "--wavelets", "haar,db2", "--jobs", 1]
    assert dermwave("study", *four_classes, "-o", tmp_path / "study", *options)[0] == 0
    assert fitted == {(160, ("melanoma", "other_cancer", "not_keratosis"), (4, 389))}
    rows = list(csv.DictReader((tmp_path / "study/results.csv").read_text().splitlines()))
    assert {(row["resolution"], row["kernel"]) for row in rows} == {
        ("568x426", "cauchy"),
        ("284x213", "cauchy"),
    }

    assert (
        dermwave("train", *four_classes, "--study", tmp_path / "study", "-o", tmp_path / "run", "--jobs", 1)[
            0
        ]
        == 0
    )
    study, run = (json.loads((tmp_path / name / f"{name}.json").read_text()) for name in ("study", "run"))
    assert (run["feature_set_version"], run["filter_bank"]["name"]) == (2, study["deploy"]["wavelet"])
