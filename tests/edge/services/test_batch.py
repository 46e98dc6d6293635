import signal
import subprocess
import sys

import pytest

# Workers inherit standard output, so it ends only when the last of them has gone.
STUCK_BATCH = """
import os, time
from dermwave.services.batch import predict_all

def judge(photo):
    os.write(1, b"working\\n")
    time.sleep(120)

list(predict_all(judge, range(24), jobs=3))
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent(ending):
    with subprocess.Popen([sys.executable, "-c", STUCK_BATCH], stdout=subprocess.PIPE, bufsize=0) as parent:
        assert [parent.stdout.readline() for _ in range(3)] == [b"working\n"] * 3
        parent.send_signal(ending)
        assert parent.communicate(timeout=60)[0] == b""
    assert parent.returncode == -ending


def test_damaged_exif_prints_no_warning(tmp_path, mole):
    mole.save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01\x03\0")
    run = subprocess.run([sys.executable, "-m", "dermwave", "predict", tmp_path], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
