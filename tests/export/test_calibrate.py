import numpy as np

from dermwave import Model


def test_calibration_keeps_the_ranking_and_catches_the_clinics_melanomas(dermwave, model, clinic, tmp_path):
    assert dermwave("calibrate", clinic, "-o", tmp_path / "local.onnx")[0] == 0
    local = Model.load(tmp_path / "local.onnx")
    photos = sorted(clinic.glob("images/*_0.jpg"))
    is_melanoma = np.array([int(photo.name.split("_")[2]) % 2 == 1 for photo in photos])
    before, after = (np.array([judge.predict(photo).score for photo in photos]) for judge in (model, local))
    assert before.argsort().tolist() == after.argsort().tolist()
    assert abs(after.mean() - 0.5) < 0.05  # Half of these are melanomas.
    assert (after[is_melanoma] >= local.threshold).all()
    assert after[is_melanoma].min() - local.threshold < 0.01
    assert "trained on all" in dermwave("evaluate", clinic, "--model", tmp_path / "local.onnx")[2]


def relabelled(clinic, folder, change):
    header, *rows = (clinic / "labels.csv").read_text().splitlines()
    (folder / "labels.csv").write_text("\n".join([header, *(f"{clinic}/{row}" for row in change(rows))]))
    return folder / "labels.csv"


def test_too_few_photos_are_refused(dermwave, clinic, tmp_path):
    status, _, err = dermwave(
        "calibrate", relabelled(clinic, tmp_path, lambda rows: rows[:30]), "-o", tmp_path / "m.onnx"
    )
    assert (status, (tmp_path / "m.onnx").exists()) == (2, False)
    assert "too few" in err


def test_swapped_labels_are_refused(dermwave, clinic, tmp_path):
    def swap(rows):
        return [row.replace(",nevus", ",mel").replace(",melanoma", ",nv") for row in rows]

    assert (
        "check the labels"
        in dermwave("calibrate", relabelled(clinic, tmp_path, swap), "-o", tmp_path / "m.onnx")[2]
    )
