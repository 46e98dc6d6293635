import asyncio
import contextlib
import io
import os
import queue
import subprocess
import sys
import threading

import pytest

from dermwave.synthetic import draw_lesion


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Starts `dermwave serve` on a free port, and yields its first link and its process."""
    state = tmp_path_factory.mktemp("state")

    @contextlib.contextmanager
    def start(*options, within=(), **popen):
        command = [*within, sys.executable, "-m", "dermwave", "serve", "--port", "0", *options]
        env = {**os.environ, "XDG_STATE_HOME": str(state)}
        with subprocess.Popen(
            map(str, command), stdout=subprocess.PIPE, text=True, env=env, **popen
        ) as server:
            try:
                yield server.stdout.readline().strip(), server
            finally:
                server.terminate()

    start.token_file = state / "dermwave/token"
    return start


@pytest.fixture
def served(model):
    """Starts the server on a thread of this process, which is quicker, and returns its address."""
    from tornado.netutil import bind_sockets

    from dermwave.services.records.register import Register
    from dermwave.services.web.app import create_server
    from dermwave.services.web.clinic import Clinic

    async def serve(started, save, token, camera):
        with contextlib.closing(Register(save)) as register:
            if save:
                register.folder()
            server = create_server(Clinic(model, register, camera), token)
            server.add_sockets(sockets := bind_sockets(0, "127.0.0.1"))
            started.put((sockets[0].getsockname()[1], asyncio.get_running_loop(), stop := asyncio.Event()))
            await stop.wait()
            server.stop()
            await server.close_all_connections()

    with contextlib.ExitStack() as stack:

        def start(save=None, token=None, camera=None):
            thread = threading.Thread(
                target=asyncio.run, args=[serve(started := queue.Queue(), save, token, camera)]
            )
            thread.start()
            port, loop, stop = started.get(timeout=60)
            stack.callback(thread.join)
            stack.callback(loop.call_soon_threadsafe, stop.set)
            return f"http://127.0.0.1:{port}"

        yield start


@pytest.fixture(scope="session")
def jpegs(mole, model):
    """A photo for each verdict."""

    def as_jpeg(image):
        image.save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    even_moles = (as_jpeg(draw_lesion(seed, irregularity=0)) for seed in range(50))
    return {
        "suspicious": as_jpeg(mole),
        "not_suspicious": next(
            jpeg for jpeg in even_moles if model.predict(jpeg).verdict == "not_suspicious"
        ),
        "unusable": as_jpeg(mole.convert("L")),
        "error": as_jpeg(mole)[:5000],
    }
