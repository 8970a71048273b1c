"""A new process loads no slow package that its work does not use."""

import subprocess
import sys


def modules_after(script, *arguments):
    command = [sys.executable, "-c", f"import sys\n{script}\nprint(*sys.modules)", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_asking_a_missing_ledger_about_the_site_loads_no_database(tmp_path):
    script = """
from pressonce.ledger import Ledger
assert Ledger(sys.argv[1], "site").site_facts("editor") == {}
"""
    assert "sqlalchemy" not in modules_after(script, tmp_path / "ledger")


def test_a_ledger_in_a_file_loads_nothing_for_git(tmp_path):
    script = """
from pressonce.ledger import Ledger
Ledger(sys.argv[1], "site").remember("editor", {"role": "editor"})
assert Ledger(sys.argv[1], "site").site_facts("editor") == {"role": "editor"}
"""
    assert "pressonce.ledger.git" not in modules_after(script, tmp_path / "ledger")


def test_a_queue_of_html_loads_no_markdown_parser(tmp_path):
    queue = tmp_path / "queue.jsonl"
    queue.write_text('{"job_id": "a", "title": "A", "html": "<p>Text.</p>"}')
    script = """
from pressonce.sources import leftovers, read_jobs
[job] = read_jobs([sys.argv[1]])
assert leftovers(job.article) == []
"""
    assert "markdown_it" not in modules_after(script, queue)


def test_a_queue_is_published_with_no_yaml_and_no_upkeep(tmp_path):
    queue = tmp_path / "queue.jsonl"
    queue.write_text('{"job_id": "a", "title": "A", "html": "<p>Text.</p>"}')
    script = """
from pressonce import OneShot, Publisher, Sent
from pressonce.sources import read_jobs
with Publisher(OneShot("list", lambda *_: Sent(url="x")), ledger=":memory:") as publisher:
    [receipt] = publisher.publish_many(read_jobs([sys.argv[1]]))
assert receipt.outcome == "created"
"""
    assert not {"yaml", "pressonce.upkeep.adoption"} & modules_after(script, queue)
