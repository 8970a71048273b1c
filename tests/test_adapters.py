"""The plugin interface, and WordPress under the suite that every adapter passes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import run_command

from pressonce.testing.conformance import DestinationSuite, Subject

EXAMPLE = Path(__file__).parents[1] / "examples/shelf-adapter"


class TestWordPress(DestinationSuite):
    @pytest.fixture(params=["rest", "xmlrpc"])
    def subject(self, site, request):
        public = (
            "SELECT ID FROM wp_posts WHERE post_status = 'publish' AND LOCATE(%s, post_content)"
        )
        body = "SELECT post_content FROM wp_posts WHERE ID = %s"
        return Subject(
            site.destination(xmlrpc=request.param == "xmlrpc"),
            public_ids=lambda word: [str(row["ID"]) for row in site.sql(public, word)],
            delete=lambda post_id: site.php(f"wp_delete_post({post_id}, true);"),
            stored_body=lambda post_id: site.sql(body, post_id)[0]["post_content"],
        )


def test_adapters_are_listed_with_their_promises_and_load_only_when_used():
    listed = {line["name"]: line for line in run_command("adapters", "--json").lines}
    assert listed.keys() == {
        "wordpress",
        "wordpress-xmlrpc",
        "ghost",
        "bluesky",
        "devto",
        "instagram",
        "linkedin",
        "one-shot",
    }
    assert ("Not tried" in listed["devto"]["promise"], listed["bluesky"]["kind"]) == (
        True,
        "atomic",
    )
    script = "from pressonce import Publisher, WordPress; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {
        "pressonce.destinations.ghost",
        "pressonce.destinations.bluesky",
        "sqlalchemy",
    } & set(loaded)


@pytest.fixture
def example_adapter_env(tmp_path):
    """An environment in which the guide's adapter is installed."""
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "site", EXAMPLE],
        check=True,
    )
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), os.environ["PYTHONPATH"]])}


def test_the_guides_adapter_installed_as_its_own_package_is_found_and_passes(
    example_adapter_env, tmp_path
):
    publish = (
        "publish",
        "-",
        "--job-id",
        "a",
        "--adapter",
        "shelf",
        "--url",
        tmp_path / "shelf.db",
        "--json",
    )
    [line] = run_command(
        *publish, env=example_adapter_env, stdin="---\ntitle: T\ntags: x\n---\nText"
    ).lines
    assert (line["outcome"], line["warnings"]) == (
        "created",
        ["The tags had no place at this destination."],
    )
    (tmp_path / "test_shelf.py").write_text((EXAMPLE / "test_shelf.py").read_text())
    suite = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env=os.environ | example_adapter_env,
        capture_output=True,
    )
    assert suite.returncode == 0, suite.stdout.decode()
