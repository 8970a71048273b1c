from pathlib import Path

import httpx
from bs4 import BeautifulSoup
from support import new_job, publish

SAMPLE = Path(__file__).with_name("samples").joinpath("everything.md").read_text()


def test_markdown_becomes_blocks_that_wordpress_parses_and_shows_as_written(site, publisher):
    receipt = publish(publisher(), new_job(html="", markdown=SAMPLE))
    names = site.php(f"""$blocks = parse_blocks(get_post({receipt.post_id})->post_content);
        return array_column(array_filter($blocks, fn($block) => trim($block['innerHTML'])),
            'blockName');""")
    expected = (
        "paragraph more heading heading image paragraph list list "
        "html quote code code table separator"
    )
    expected += " html paragraph html paragraph"
    assert names == [f"core/{name}" for name in expected.split()]
    page = BeautifulSoup(httpx.get(receipt.url).text, "html5lib")
    assert (
        page.select_one("pre.language-python").text
        == SAMPLE.split("```python\n")[1].split("\n```")[0]
    )
    assert [cell.text for cell in page.select("td")] == ["a", "b | c", ""]
    assert "The note" in page.select_one(page.select_one("sup a")["href"]).text


def test_wordpress_runs_shortcodes_and_leaves_tex_alone(site, publisher):
    tex = "$g'(t) -- 2x3 ... [audio]$"
    markdown = f'[caption width="90" caption="A small boat"]Picture[/caption]\n\n{tex}'
    receipt = publish(publisher(), new_job(html="", markdown=markdown))
    page = BeautifulSoup(httpx.get(receipt.url).text, "html5lib")
    assert page.select_one(".wp-caption-text").text == "A small boat"
    assert tex in page.text
