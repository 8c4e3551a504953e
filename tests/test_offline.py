"""The guard is asked about addresses through Python's audit events alone. Every real socket is a server of ours."""

import os
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import network_guard
import pytest

import frpbench

REFUSAL = "Tests may not use the network"
OUTSIDE = "192.0.2.1"  # reserved for documentation
ANNOUNCE = f"import sys; sys.audit('socket.connect', None, ({OUTSIDE!r}, 80))"


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.mark.parametrize("host", [OUTSIDE, "2001:db8::1", "data.invalid", b"data.invalid", "127.0.0.1.invalid"])
def test_every_way_to_an_outside_host_is_refused(host):
    events = [(event, None, (host, 80)) for event in ("socket.connect", "socket.sendto", "socket.sendmsg")]
    events += [(event, host) for event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")]
    for event in [*events, ("socket.getnameinfo", (host, 80))]:
        with pytest.raises(OSError, match=REFUSAL):
            sys.audit(*event)


def test_a_real_socket_passes_through_the_guard(server, monkeypatch):
    with monkeypatch.context() as patch, socket.socket() as client:
        patch.setattr(network_guard, "is_loopback", lambda host: False)
        with pytest.raises(OSError, match=REFUSAL):
            client.connect(server.getsockname())
        with pytest.raises(OSError, match=REFUSAL):
            socket.getaddrinfo(*server.getsockname())
    with pytest.raises(BlockingIOError):
        server.accept()
    with socket.create_connection(server.getsockname()) as client:
        assert client.getpeername() == server.getsockname()


@pytest.mark.parametrize("own_path", [False, True])
def test_a_child_and_its_child_are_guarded(own_path, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)} if own_path else None
    through_child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {ANNOUNCE!r}])"
    for code in (ANNOUNCE, through_child):
        assert (
            REFUSAL
            in subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True).stderr.decode()
        )


def test_a_worker_is_guarded():
    class Announces:
        def fit(self, X, y):
            sys.audit("socket.connect", None, (OUTSIDE, 80))

        def predict(self, X):
            return X[:, 0]

    scores = frpbench.run(models=[frpbench.Learner("announces", Announces)], repeats=1, jobs=1).scores()
    assert REFUSAL in scores["reason"][0]


def test_a_program_that_follows_the_proxy_variables_gets_nowhere(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")  # so that our own server stands for an outside one
    with pytest.raises(OSError):
        urllib.request.build_opener().open(f"http://127.0.0.1:{server.getsockname()[1]}", timeout=5)
    with pytest.raises(BlockingIOError):
        server.accept()


def test_only_the_tests_that_ask_see_the_downloaded_data(tmp_path):
    (tmp_path / "conftest.py").write_bytes(Path(__file__).with_name("conftest.py").read_bytes())
    (tmp_path / "test_inner.py").write_text(
        "import os, pytest\n"
        "AT_IMPORT = os.environ.get('FRPBENCH_DATA')\n"
        "@pytest.fixture\n"
        "def indirect(dataset): pass\n"
        "def test_by_fixture(indirect): assert os.environ['FRPBENCH_DATA'] == 'here'\n"
        "def test_plain(): assert (AT_IMPORT, os.environ.get('FRPBENCH_DATA')) == (None, None)\n"
        "@pytest.mark.downloaded_data\n"
        "def test_by_marker(): assert os.environ['FRPBENCH_DATA'] == 'here'\n"
    )
    command = [sys.executable, "-m", "pytest", "-q"]
    environment = {**os.environ, "FRPBENCH_DATA": "here"}
    for options, summary in ([], b"3 passed"), (["-m", "downloaded_data"], b"2 passed, 1 deselected"):
        assert summary in subprocess.check_output([*command, *options], cwd=tmp_path, env=environment)
