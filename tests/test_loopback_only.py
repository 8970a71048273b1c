"""The suite's own guard: a test fails if it, or a process of its, tries to leave loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# Each catches the error, as a retry loop would.
CARELESS_TESTS = """
import socket, subprocess, sys
import pytest

def test_lookup():
    with pytest.raises(RuntimeError):
        socket.getaddrinfo("x.invalid", 443)

def test_child():
    code = "import pressonce, socket; socket.getaddrinfo('child.invalid', 443)"
    subprocess.run([sys.executable, "-c", code])

def test_loopback():
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(("localhost", server.getsockname()[1])).close()
"""
# The event alone, so that nothing is sent even where the guard lets it by.
ANNOUNCE_A_CONNECTION = "import sys; sys.audit('socket.connect', None, ('192.0.2.1', 443))"


def test_a_test_that_looks_up_another_host_fails_though_it_caught_the_error(tmp_path):
    (tmp_path / "test_careless.py").write_text(CARELESS_TESTS)
    # Without the guard of this run, so that the other has to set up its own.
    paths = [path for path in sys.path if Path(path).name != "loopback_only"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "conftest", "-q"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert "3 passed, 2 errors" in done.stdout, done.stdout
    assert "tried to reach x.invalid." in done.stdout
    assert "tried to reach child.invalid." in done.stdout


@pytest.mark.parametrize(("module", "refused"), [("pressonce", ["192.0.2.1"]), ("venv", [])])
def test_a_connection_is_refused_to_pressonce_but_not_to_other_tools(
    refused_hosts, module, refused
):
    command = [sys.executable, "-c", f"import {module}; {ANNOUNCE_A_CONNECTION}"]
    done = subprocess.run(command, capture_output=True)
    logged = refused_hosts.read_text().split()
    refused_hosts.write_text("")
    assert (logged, done.returncode != 0) == (refused, bool(refused))
