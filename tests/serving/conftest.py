import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

import emolens
from emolens.serving.app import create_app


@pytest.fixture(scope="session")
def model():
    return emolens.load("fast")


@contextmanager
def _serving(model, **options):
    server = uvicorn.Server(uvicorn.Config(create_app(model, **options), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.url = url
                client.get("/health")
                yield client
        finally:
            server.should_exit = True
            thread.join(30)


@pytest.fixture(scope="session")
def api(model):
    """A client of a real server with the default settings."""
    with _serving(model) as client:
        yield client


@pytest.fixture
def serve():
    """Start a server for this test with the arguments of `create_app`, and get its client."""
    with ExitStack() as servers:
        yield lambda model, **options: servers.enter_context(_serving(model, **options))


@pytest.fixture
def command():
    """Start `emolens serve` on a free port, and get the process and its URL."""
    started = []

    def start(*arguments, key=None):
        environment = {k: v for k, v in os.environ.items() if k != "EMOLENS_API_KEY"}
        process = subprocess.Popen(
            [sys.executable, "-m", "emolens", "serve", "--port=0", "--model=fast", *arguments],
            env=environment | ({"EMOLENS_API_KEY": key} if key else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        started.append(process)
        return process, process.stdout.readline().split()[2]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture
def altered(model, tmp_path):
    """The model with some fields of its first label set replaced."""

    def alter(**fields):
        folder = shutil.copytree(model.folder, tmp_path / "altered")
        manifest = json.loads((folder / "manifest.json").read_text())
        manifest["label_sets"][model.label_set_name] |= fields
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return emolens.load(folder)

    return alter
