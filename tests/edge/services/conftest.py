import contextlib
import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Starts `dermwave serve` on a free port, and yields its first link and its process."""
    state = tmp_path_factory.mktemp("state")

    @contextlib.contextmanager
    def start(*options):
        command = [sys.executable, "-m", "dermwave", "serve", "--port", "0", *map(str, options)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env={**os.environ, "XDG_STATE_HOME": str(state)}
        ) as server:
            try:
                yield server.stdout.readline().strip(), server
            finally:
                server.terminate()

    start.token_file = state / "dermwave/token"
    return start
