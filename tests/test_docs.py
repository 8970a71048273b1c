"""Every example in the docs is run, page by page, against a real site.

A `python` block is executed. A block marked `file=NAME` is saved. In a `console` block each `$`
line is run, and the first word of each line that it prints must be as shown, up to a line of `...`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pressonce.testing import ThrowawayWordPress, wordpress

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.S | re.M)


def examples(page):
    return [
        block
        for block in BLOCK.findall(page.read_text())
        if block[1] or block[0] in ("python", "console")
    ]


def first_words(text):
    return [line.split()[0] for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_the_examples_work(need, page, tmp_path):
    need(wordpress.CACHE)
    with ThrowawayWordPress() as site:
        password = site.passwords["editor"]
        env = os.environ | {"PYTEST_ADDOPTS": ""}
        env |= {
            "PRESSONCE_URL": site.url,
            "PRESSONCE_USER": "editor",
            "PRESSONCE_PASSWORD": password,
        }
        env |= {
            "PRESSONCE_ACME_PASSWORD": password,
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
        }

        def run(command, **options):
            return subprocess.run(
                command, cwd=tmp_path, env=env, capture_output=True, text=True, **options
            )

        for language, name, text in examples(page):
            text = text.replace("https://example.com", site.url).replace('"bot"', '"editor"')
            if name:
                (tmp_path / name).parent.mkdir(exist_ok=True)
                (tmp_path / name).write_text(text)
            elif language == "python":
                done = run([sys.executable, "-c", text])
                assert done.returncode == 0, done.stderr
            else:
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                    done = run(f"{{ {command}; }} 2>&1", shell=True)
                    shown, dots, _ = shown.partition("...\n")
                    printed = first_words(done.stdout)[: len(first_words(shown)) if dots else None]
                    assert printed == first_words(shown), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]+`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
