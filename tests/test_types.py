"""What users see in a type checker and in `help()`."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pressonce
from pressonce import Article, AsyncPublisher, Publisher, canary

ROOT = Path(__file__).parent.parent
PREAMBLE = """\
from typing import assert_type
import pressonce
from pressonce import Article, AsyncPublisher, Publisher, Receipt, WordPress
from pressonce.canary import run_canary
async def use(site: WordPress, article: Article, sync: Publisher, aio: AsyncPublisher) -> None:
"""
RIGHT = [
    'Article(title="a", html="<p>b</p>", status="draft", tags=["c"])',
    'Article(title="a", markdown="b", folder="posts")',
    'Publisher(site, ledger="x", grace=5)',
    'AsyncPublisher(site, ledger="x", grace=5, on_event=print)',
    'assert_type(sync.publish(article, job_id="a", if_changed="update"), Receipt)',
    'assert_type(await aio.publish(article, job_id="a"), Receipt)',
    'assert_type(await aio.find("a"), Receipt | None)',
    'sync.publish_many({"a": article})',
    "assert_type(run_canary(sync).passed, bool)",
]
WRONG = {
    'Article(title="a", html=3)': "arg-type",
    'Article(title="a", status="live")': "arg-type",
    'Article(title="a", htlm="b")': "call-arg",
    'Publisher(site, ledgr="x")': "call-arg",
    'AsyncPublisher(site, ledgr="x")': "call-arg",
    'AsyncPublisher(site, grace="long")': "arg-type",
    "await aio.publish(article)": "call-arg",
    'await aio.publish(article, job_id="a", if_changed="merge")': "arg-type",
    "pressonce.Publishr": "attr-defined",
}


@pytest.fixture(scope="module")
def error_codes(tmp_path_factory):
    """Map each call to the codes of its errors, from one run of mypy."""
    lines = PREAMBLE.splitlines() + [f"    {call}" for call in (*RIGHT, *WRONG)]
    program = tmp_path_factory.mktemp("types") / "calls.py"
    program.write_text("\n".join(lines))
    # Run from the root, it shares the cache of `make lint`.
    command = [sys.executable, "-m", "mypy", "--strict", program]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    codes = {line.strip(): set() for line in lines}
    for number, code in re.findall(r"calls\.py:(\d+): error: .*\[(.+)\]$", done.stdout, re.M):
        codes[lines[int(number) - 1].strip()].add(code)
    return codes


@pytest.mark.parametrize("call", RIGHT)
def test_a_documented_call_passes_mypy(error_codes, call):
    assert error_codes[call] == set()


@pytest.mark.parametrize("call", WRONG)
def test_a_wrong_call_fails_mypy(error_codes, call):
    assert error_codes[call] == {WRONG[call]}


def test_the_signature_of_article_names_its_fields():
    parameters = inspect.signature(Article).parameters
    assert {"title", "html", "status", "folder"} <= set(parameters)
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())


def test_the_async_publisher_has_the_signatures_of_the_publisher():
    assert inspect.signature(AsyncPublisher) == inspect.signature(Publisher)
    for name in public_members(AsyncPublisher):
        awaited = getattr(AsyncPublisher, name)
        assert inspect.iscoroutinefunction(awaited)
        assert inspect.signature(awaited) == inspect.signature(getattr(Publisher, name))


def test_help_lists_every_public_name():
    assert set(pressonce.__all__) <= set(dir(pressonce))


@pytest.mark.parametrize("module", [pressonce, canary])
def test_every_public_name_has_a_docstring(module):
    assert [name for name in module.__all__ if not is_documented(getattr(module, name))] == []


@pytest.mark.parametrize("owner", [Publisher, AsyncPublisher, canary.Check, canary.Report])
def test_every_public_method_has_a_docstring(owner):
    assert [name for name in public_members(owner) if not getattr(owner, name).__doc__] == []


def is_documented(value):
    # Dataclasses and named tuples make up a docstring from their signature.
    return bool(value.__doc__) and not value.__doc__.startswith(f"{value.__name__}(")


def public_members(owner):
    return [
        name
        for name, member in vars(owner).items()
        if not name.startswith("_") and (callable(member) or isinstance(member, property))
    ]
