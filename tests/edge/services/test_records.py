import contextlib
import csv
import io
import json
import shutil
import sys
from datetime import datetime

import numpy as np
import pytest

from dermwave import DermwaveError
from dermwave.services.files import dated_name
from dermwave.services.records.folder import LOG_NAME
from dermwave.services.records.record import Label
from dermwave.services.records.register import Register
from dermwave.services.records.table import as_csv
from dermwave.services.resultlog import ResultLog
from dermwave.services.web import clinic
from dermwave.services.web.clinic import Clinic
from dermwave.services.web.words import WORDS, plain_reason


@contextlib.contextmanager
def opened(folder):
    with contextlib.closing(Register(folder)) as register:
        register.folder()
        yield register


@pytest.fixture
def add(model, jpegs):
    def add(register, own_id, mole_id, verdict="suspicious", name="", time="2027-03-04T09:00+01:00"):
        label = Label(own_id, mole_id, name, f"{own_id}.jpg", datetime.fromisoformat(time))
        return Clinic(model, register).add(label, jpegs[verdict])

    return add


def everything_in(folder):
    return b"".join(path.name.encode() + path.read_bytes() for path in folder.iterdir())


def test_a_moles_verdict_is_predict_lesions_on_its_latest_day(add, model, jpegs, tmp_path):
    today = ["suspicious", "not_suspicious", "unusable"]
    with opened(tmp_path) as register:
        for verdict in today:
            add(register, verdict, "m", verdict)
        for number in range(5):  # The same day in UTC, but not where they were taken.
            add(register, f"old{number}", "m", "not_suspicious", time="2027-03-03T23:30-05:00")
    with opened(tmp_path) as register:
        earlier, latest = sorted(register.moles["m"].visits, key=lambda visit: visit.day)
    expected = model.predict_lesion([jpegs[verdict] for verdict in today])
    assert (latest.prediction.verdict, latest.prediction.score) == (
        expected.verdict,
        pytest.approx(expected.score),
    )
    assert (earlier.prediction.verdict, len(earlier.records)) == ("not_suspicious", 5)


def test_names_alone_never_join_moles_but_are_pointed_out(add):
    register = Register(None)
    for own_id, name in enumerate(["José K., left arm", "Ana", "JOSE K  left-arm", "", ""]):
        add(register, str(own_id), f"m{own_id}", name=name)
    namesakes = [[other.id for other in register.namesakes(mole)] for mole in register.moles.values()]
    assert namesakes == [[], [], ["m0"], [], []]
    assert [mole.id for mole in register.search(" ARM josé")] == ["m2", "m0"]
    assert [len(list(register.search(day))) for day in ("2027-03-04", "4 mar", "2026")] == [5, 5, 0]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("D'Arcy", "d\u2019arcy"),
        ("O\u2019Neill", "O'Neill"),
        ("Đorđe Søren Łukasz", "lukasz, dorde soren"),
        ("", "4 March"),
    ],
)
def test_a_mole_is_found_as_people_type(add, name, typed):
    register = Register(None)
    add(register, "a", "m", name=name)
    add(register, "b", "n", name="Another", time="2026-01-01T09:00+01:00")
    assert [mole.id for mole in register.search(typed)] == ["m"]


def test_a_photo_that_is_sent_again_is_one_record(add, tmp_path):
    with opened(tmp_path) as register:
        assert add(register, "a", "m") == add(register, "a", "m")
        with pytest.raises(DermwaveError, match="another photo"):
            add(register, "a", "m", "not_suspicious")
    assert len(list(tmp_path.iterdir())) == 2


def test_deleting_and_renaming_leave_no_trace(add, jpegs, tmp_path):
    with opened(tmp_path) as register:
        gone = [add(register, "a", "m", name="Ana Gone"), add(register, "b", "m", "error")]
        kept = add(register, "c", "n", "not_suspicious", name="Misspelt")
        register.delete(gone)
        register.move([kept], "n", "Bea")
    content = everything_in(tmp_path)
    assert not any(trace in content for trace in (b"Ana Gone", b'a.jpg"', b"Misspelt", jpegs["suspicious"]))
    with opened(tmp_path) as register:
        assert [mole.name for mole in register.moles.values()] == ["Bea"]
        assert register.folder().photo_of(kept).read_bytes() == jpegs["not_suspicious"]


def test_a_save_that_was_cut_off_is_finished_or_undone(add, tmp_path):
    with opened(tmp_path) as register:
        name = add(register, "a", "m").prediction.image
    (tmp_path / name).rename(tmp_path / f".{name}.partial")
    not_ours = {dated_name(".jpg"), ".download.partial"}
    for other in (f".{dated_name('.jpg')}.partial", ".0123456789abcdef.partial", *not_ours):
        (tmp_path / other).touch()
    with opened(tmp_path):
        assert {path.name for path in tmp_path.iterdir()} == {name, LOG_NAME, *not_ours}


def test_a_folder_that_cannot_be_made_yet_is_tried_again(add, tmp_path):
    (tmp_path / "stick").touch()
    with contextlib.closing(Register(tmp_path / "stick/records")) as register:
        assert add(register, "a", "m").save_error == "Not a directory"
        (tmp_path / "stick").unlink()
        assert add(register, "a", "m").is_saved
        assert not register.unsaved


def test_an_edited_log_cannot_delete_outside_its_folder(add, tmp_path):
    with opened(tmp_path / "records") as register:
        name = add(register, "a", "m").prediction.image
    log = tmp_path / "records" / LOG_NAME
    log.write_text(log.read_text().replace(name, "../mine"))
    (tmp_path / "mine").touch()
    with opened(tmp_path / "records") as register:
        register.delete([register.records["a"]])
    assert (tmp_path / "mine").exists()


def test_records_are_a_log_that_watch_reads(add, model, jpegs, tmp_path):
    with opened(tmp_path) as register:
        add(register, "a", "m", name="Ana")
    with ResultLog(tmp_path / LOG_NAME) as log:
        (line,) = log.recover()
    expected = {
        "mole": "Ana",
        "threshold": model.threshold,
        "model": model.id,
        "time": "2027-03-04T09:00:00+01:00",
    }
    assert line.items() >= {**expected, "scores": model.predict(jpegs["suspicious"]).scores}.items()
    assert (tmp_path / line["image"]).stat().st_mtime_ns == line["modified_ns"]


def test_a_released_log_opens_as_records(real_data, tmp_path):
    released = real_data.parent / "released/format-1/dermwave-log.jsonl"
    if not released.exists():
        pytest.skip("needs the files that released versions wrote")
    shutil.copyfile(released, tmp_path / LOG_NAME)
    with opened(tmp_path) as register:
        rows = csv.DictReader(io.StringIO(as_csv(register.moles.values()).decode("utf-8-sig")))
    lines = map(json.loads, released.read_text().splitlines())
    assert [(row["image"], row["mole_verdict"]) for row in rows] == [
        (line["image"], line["verdict"]) for line in lines
    ]


def test_an_unsaved_photo_that_is_let_go_keeps_its_view(model, jpegs, monkeypatch):
    photo = jpegs["suspicious"] + b"\1" * 10**6
    monkeypatch.setattr(clinic, "HELD_BYTES", len(photo))
    desk = Clinic(model, Register(None))
    old, new = (desk.add(Label(name, name, "", "", datetime.now().astimezone()), photo) for name in "ab")
    assert desk.view(old) == desk.view(new) != desk.outlined(old)
    with pytest.raises(DermwaveError, match="no longer"):
        desk.explanation(old)


def test_the_words_are_for_a_nurse(model, mole, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    reversed_mole = np.asarray(mole)[..., ::-1]
    reasons = [model.predict(photo).reason for photo in (b"\0\0\0\x18ftypheic" + bytes(99), reversed_mole)]
    assert "extra" in reasons[0]
    said = " ".join([*map(plain_reason, reasons), json.dumps([WORDS["verdicts"], WORDS["limits"]])])
    assert not any(word in said for word in ("pip", "extra", "RGB", "benign", "healthy"))
