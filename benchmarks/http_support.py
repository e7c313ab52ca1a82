"""What the serving benchmarks share: a server on a free loopback port."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

LOOPBACK = "127.0.0.1"
_START_SECONDS = 300


@contextmanager
def running(*arguments: str) -> Iterator[tuple[int, psutil.Process]]:
    """Run `python ARGUMENTS --port N` and yield its port and process once it is listening."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if name != "EMOLENS_API_KEY"}
    server = subprocess.Popen([sys.executable, *arguments, "--port", str(port)], env=environment)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The server did not start: {' '.join(arguments)}")
            time.sleep(0.1)
        yield port, psutil.Process(server.pid)
    finally:
        server.kill()
        server.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0
