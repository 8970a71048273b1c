"""Files as people save them."""

import csv
import io
import json
import re
from datetime import UTC, datetime

import pytest
from support import new_job, picture, run_command

from pressonce import InvalidInput
from pressonce.sources import read_jobs
from pressonce.testing import ThrowawayWordPress
from pressonce.testing.process import free_port

DRAFT = "---\ntitle: Hello\ndraft: true\n---\nText.\n"
QUEUE = (
    'job_id,title,html,status\n1,"One, two","<p>a;b</p>",draft\n007,Größe,"<p>c\nd</p>",publish\n'
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, name="post.md", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_jobs([name], **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DRAFT,
        DRAFT.replace("\n", "\r\n"),
        DRAFT.replace("\n", "\r"),
        "\n  \n" + DRAFT,
        DRAFT.replace("---\n", "---  \n"),
        DRAFT.replace("draft: true", "Draft: Yes"),
        DRAFT.replace("true", '"true"'),
        DRAFT.replace("draft: true", "published: false"),
        DRAFT.replace("draft: true", "status: Draft"),
        DRAFT.replace("title: Hello\n", "").replace("Text", "# Hello\n\nText"),
        '+++\ntitle = "Hello"\ndraft = true\n+++\n\nText.',
    ],
)
def test_each_way_of_writing_a_draft_gives_the_same_draft(read, text):
    [job] = read(text)
    assert (job, job.article.status) == (read(DRAFT)[0], "draft")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (DRAFT.replace("true", "maybe"), ":3: draft must be true or false"),
        (DRAFT.replace(" true", ""), ":3: draft is empty"),
        (DRAFT.replace("draft: ", "darft: "), "looks as if it sets 'draft'"),
        (DRAFT.replace("draft: true", "draft:true"), "cannot be read"),
        (DRAFT.replace("draft: true", "draft: true\nDraft: false"), "given twice"),
        (DRAFT.replace("draft: true", "draft: true\nstatus: publish"), "contradict"),
        (DRAFT.replace("draft: true", "status: wip"), "none of publish"),
        (DRAFT.replace("draft: true", "status: future"), "needs a date"),
        (
            DRAFT.replace("draft: true", "date: 01/02/2031"),
            ":3: date: The date '01/02/2031' is ambiguous",
        ),
        (DRAFT.replace("Hello", "Hello: world"), ":2: The front matter cannot be read"),
        (DRAFT.replace("---\nText", "Text"), "not closed"),
        ("# Hello\n" + DRAFT, "looks like front matter"),
        (DRAFT.replace("---", "--"), "looks like front matter"),
        ("Title: Hello\nStatus: draft\n\n# Text", "looks like front matter"),
        ('{"title": "Hello", "draft": true}\n# Text', "looks like front matter"),
        ('+++\ntitle = "Hello"\n[params]\ndraft = true\n+++\nText', "at the top level"),
        (DRAFT.encode("utf-16"), "not UTF-8"),
        ("\n", "no title"),
        (DRAFT + '\n{{< figure src="a.png" >}}', ":7: The template tag that starts with {{<"),
        (DRAFT + "\n![](gone.png)", ":7: The image 'gone.png' does not exist"),
    ],
)
def test_what_cannot_be_understood_is_an_error_with_its_line(read, text, said):
    with pytest.raises(InvalidInput, match=re.escape(said)):
        read(text)


def test_front_matter_and_template_tags_shown_as_code_are_text(read):
    tips = (
        "# Tips\n\n```yaml\ndraft: true\n{% raw %}\n```\n"
        "Use `{{< ref >}}` or <code>{{ page.url }}</code>."
    )
    assert [read(tips, name)[0].article.status for name in ("a.md", "_posts/a.md")] == [
        "publish",
        "publish",
    ]


@pytest.mark.parametrize(
    "field",
    [
        "password: hunter2",
        "post_password: hunter2",
        "expiryDate: 2020-01-01",
        "headless: true",
        "_build: {render: never}",
        "embargo_until: 2031-01-01",
        "time: 14:00",
        "state: Draft",
    ],
)
def test_a_field_that_withholds_an_article_elsewhere_stops_it_going_public(read, field):
    with pytest.raises(InvalidInput, match=":3: It would be public") as error:
        read(DRAFT.replace("draft: true", field))
    assert "hunter2" not in str(error.value)
    assert read(DRAFT.replace("title", f"{field}\ntitle"))[0].article.status == "draft"


def test_such_fields_count_only_when_they_are_filled_in(read):
    matter = (
        "password:\nheadless: false\nbuild: {render: always}\n"
        "schedule: weekly\ntime: 5 min\ntags: draft"
    )
    assert read(DRAFT.replace("draft: true", matter))[0].article.status == "publish"
    with pytest.raises(InvalidInput, match=r"^[^\n]*\nq.csv:3: [^\n]*password[^\n]*$"):
        read(
            "job_id,post_title,post_content,post_password\n1,Open,x,\n2,Locked,x,hunter2\n", "q.csv"
        )


@pytest.mark.parametrize(
    "name", ["publish_at", "Published On", "scheduled_for", "pubDatetime", "published_date"]
)
def test_a_time_to_publish_is_kept_under_each_of_its_names(read, name):
    [job] = read(DRAFT.replace("draft: true", f"date: 2020-01-01\n{name}: 2031-03-09 14:00"))
    assert job.article.local_date == datetime(2031, 3, 9, 14)


def test_a_jekyll_post_is_dated_by_its_name_unless_it_gives_a_date(read):
    dated = DRAFT.replace("draft: true", "date: 2031-04-01")
    jobs = [read(text, "_posts/2031-03-09-hello.md")[0] for text in ("# Hello\nText", dated)]
    assert [job.article.local_date for job in jobs] == [datetime(2031, 3, 9), datetime(2031, 4, 1)]


UNPUBLISHED = "defaults:\n- scope: {{path: '{}'}}\n  values: {{published: false}}\n".format


@pytest.mark.parametrize(
    ("name", "beside", "text"),
    [
        ("site/Drafts/new/a.md", "site/notes.txt", ""),
        ("site/a.draft.md", "site/notes.txt", ""),
        ("site/news/a.md", "site/_index.md", "---\ncascade:\n  draft: true\n---"),
        ("site/news/a.md", "site/hugo.toml", "[[cascade]]\n[cascade.build]\nrender = 'never'"),
        ("site/launch/a.md", "site/launch/index.md", DRAFT),
        ("site/_posts/a.md", "site/_config.yml", UNPUBLISHED("")),
        ("site/_posts/a.md", "site/_config.yml", UNPUBLISHED("_p*")),
    ],
)
def test_a_file_that_may_be_a_draft_by_where_it_lies_must_say_what_it_is(
    read, tmp_path, name, beside, text
):
    assert read(DRAFT.replace("true", "false"), name)[0].article.status == "publish"
    (tmp_path / beside).write_text(text)
    assert read(DRAFT.replace("true", "false"), name)[0].article.status == "publish"
    assert read("# Hello\nText", name, status="publish")[0].article.status == "publish"
    for paths, status in (([name], None), (["site"], "publish")):
        with pytest.raises(InvalidInput, match="may make it a draft"):
            read_jobs(paths, status=status)


def test_settings_for_other_files_or_outside_the_project_raise_no_doubt(read, tmp_path):
    (project := tmp_path / "drafts/site").mkdir(parents=True)
    (project / ".git").mkdir()
    (project / "_config.yml").write_text(UNPUBLISHED("_posts/old"))
    (project / "_index.md").write_text("---\ndraft: true\ncascade:\n  type: blog\n---")
    (project / "index.md").write_text("---\ntitle: Hugo tips\n---\n```\ndraft: true\n```")
    assert read("# Hello\nText", "drafts/site/_posts/older.md")[0].article.status == "publish"


def test_hugo_jekyll_and_devto_front_matter(read, tmp_path):
    (tmp_path / ".git").mkdir()
    cover = picture(tmp_path / "static/img/c.png")
    [hugo] = read(
        '+++\ntitle = "1.10"\ndate = 2024-03-01T09:00:00+01:00\n'
        'tags = ["a b", "c"]\ndescription = "D"\n'
        'featured_image = "/img/c.png"\nweight = 3\n+++\nText',
        "content/a.md",
    )
    assert (hugo.job_id, hugo.article.date) == ("content/a.md", datetime(2024, 3, 1, 8, tzinfo=UTC))
    assert (hugo.article.tags, hugo.article.excerpt, hugo.article.featured_image.path) == (
        ("a b", "c"),
        "D",
        cover,
    )
    matter = "---\nlayout: post\ntitle: 1.10\njob_id: 007\ndate: 2024-03-01 09:00:00 +0100\n"
    matter += "tags: a b\ncategory: My news\n---\nT"
    [jekyll] = read(matter, "_posts/a.md")
    assert (jekyll.job_id, jekyll.article.title, jekyll.article.date) == (
        "007",
        "1.10",
        hugo.article.date,
    )
    assert (jekyll.article.tags, jekyll.article.categories) == (("a", "b"), ("My news",))
    assert read(matter, "_drafts/a.md")[0].article.status == "draft"
    [devto] = read(
        "---\ntitle: T\npublished: true\ntags: a b, c\ncover_image:\ndate: 2024-03-01\n---\nText"
    )
    assert (devto.article.tags, devto.article.local_date) == (("a b", "c"), datetime(2024, 3, 1))


def test_a_time_zone_applies_unless_the_clocks_change_then(read):
    dated = "---\ntitle: T\ndate: 2031-10-26 0{}:30\n---\nText".format
    assert read(dated(9), timezone="Europe/Berlin")[0].article.date == datetime(
        2031, 10, 26, 8, 30, tzinfo=UTC
    )
    with pytest.raises(InvalidInput, match="clocks"):
        read(dated(2), timezone="Europe/Berlin")


def test_html_keeps_its_bytes_and_its_fingerprint_ignores_line_ends(read):
    body = "<P>a &copy;<br></P>\n\n<P>b</P>\n"
    unix, windows = (
        read(f"---\ntitle: T\n---\n{body}".replace("\n", end), "a.html")[0].article
        for end in ("\n", "\r\n")
    )
    assert (unix.html, windows.html, unix.fingerprint) == (
        body,
        body.replace("\n", "\r\n"),
        windows.fingerprint,
    )
    page = read(
        "<!doctype html><title>Tab</title><body><h1>A &amp; B</h1><p>Text</p></body>", "a.html"
    )[0].article
    assert (page.title, page.html) == ("A & B", "<p>Text</p>")


def saved_with(delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(csv.reader(io.StringIO(QUEUE)))
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + saved_with(";"),
        saved_with("\t"),
        "sep=;\nPosts for March;;;\n;;;\n" + saved_with(";") + ";;;\n\n",
        QUEUE.replace(
            "job_id,title,html,status", "Job ID, POST_TITLE ,post_content,Post Status"
        ).replace("draft", "DRAFT"),
    ],
)
def test_a_spreadsheets_csv_gives_the_same_jobs(read, text):
    jobs = read(text, "queue.csv")
    assert jobs == read(QUEUE, "queue.csv")
    assert [(job.job_id, job.article.status) for job in jobs] == [
        ("1", "draft"),
        ("007", "publish"),
    ]


@pytest.mark.parametrize("job_id", ["521.0", "1.23457E+11"])
def test_a_job_id_that_a_spreadsheet_mangled_is_not_taken_for_a_new_job(read, job_id):
    with pytest.raises(InvalidInput, match="spreadsheet changed"):
        read(QUEUE.replace("007", job_id), "queue.csv")


def test_entities_are_read_in_wordpress_own_columns_and_are_text_in_ours(read):
    queue = "job_id,{},html\n1,Q&notes &amp; Tom&#8217;s,x".format
    titles = [read(queue(column), "q.csv")[0].article.title for column in ("post_title", "title")]
    assert titles == ["Q&notes & Tom’s", "Q&notes &amp; Tom&#8217;s"]


def test_json_lines(read):
    rows = [
        {
            "job_id": 5,
            "title": "A",
            "markdown": "*b*",
            "draft": True,
            "meta": {"seo": "x"},
            "tags": ["t"],
        }
    ]
    [job] = read("\n".join(map(json.dumps, rows)) + "\n\n", "queue.jsonl")
    assert (job.job_id, job.article.status, job.article.custom_fields) == (
        "5",
        "draft",
        {"seo": "x"},
    )
    assert "<em>b</em>" in job.article.html


def test_every_problem_in_a_batch_is_listed_with_its_file_and_line(read):
    rows = [
        "1,Again,x,draft",
        "8,T,x,",
        "9,T,x,future",
        "10,T,too,many,cells",
        "11,T,x",
        ",T,<img src=no.png>,draft",
    ]
    with pytest.raises(InvalidInput) as error:
        read(QUEUE + "\n".join(rows), "queue.csv")
    assert re.findall(r"^queue.csv:(\d+)", str(error.value), re.M) == [
        "5",
        "6",
        "7",
        "8",
        "9",
        "10",
        "10",
    ]


def test_a_status_flag_publishes_one_named_draft_but_not_a_folder_of_them(read, tmp_path):
    assert read(DRAFT, "posts/a.md", status="publish")[0].article.status == "publish"
    (tmp_path / "posts/README.md").write_text("Not an article")
    assert [job.job_id for job in read_jobs(["posts"])] == ["a.md"]
    with pytest.raises(InvalidInput, match="would make it public"):
        read_jobs(["posts"], status="publish")


def test_standard_input_and_receipts_that_a_spreadsheet_will_not_run(site, env, tmp_path):
    jobs = [new_job(), new_job()]
    rows = "".join(
        json.dumps(
            {"job_id": f"=1+{job.job_id}", **job.article.model_dump(include={"title", "html"})}
        )
        + "\n"
        for job in jobs
    )
    run = run_command(
        "publish", "-", "--format", "jsonl", "--receipts", tmp_path / "r.csv", env=env, stdin=rows
    )
    assert (run.returncode, run.stderr) == (0, "2 jobs: 2 created.\n")
    receipts = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [row["job_id"] for row in receipts] == [f"'=1+{job.job_id}" for job in jobs]
    assert [row["post_id"] for row in receipts] == [
        str(site.posts(f"=1+{job.job_id}")[0]["ID"]) for job in jobs
    ]


def test_named_sites_get_only_their_own_password_and_one_failure_stops_no_other(
    site, proxy, env, job, tmp_path
):
    with ThrowawayWordPress() as other:
        sites = {"down": f"127.0.0.1:{free_port()}", "acme": other.url, "unasked": proxy.url}
        tables = (
            f'[sites.{name}]\nurl = "{url}"\nuser = "editor"\n' for name, url in sites.items()
        )
        (tmp_path / "pressonce.toml").write_text("".join(tables))
        (tmp_path / "a.md").write_text(f"# {job.article.title}\nText")
        command = (
            "publish",
            tmp_path / "a.md",
            "--job-id",
            job.job_id,
            "--to",
            "down",
            "--to",
            "acme",
            "--json",
        )
        assert "PRESSONCE_DOWN_PASSWORD" in run_command(*command, env=env).stderr
        env |= {
            "PRESSONCE_DOWN_PASSWORD": "x",
            "PRESSONCE_ACME_PASSWORD": other.passwords["editor"],
        }
        run = run_command(*command, env=env)
        assert [(line["site"], line["outcome"]) for line in run.lines] == [
            ("down", "deferred"),
            ("acme", "created"),
        ]
        assert (run.returncode, len(other.posts(job.job_id)), proxy.requests) == (75, 1, [])


def test_job_revision_is_read_from_a_field_or_a_column_and_the_flag_comes_first(tmp_path):
    post = tmp_path / "post.md"
    post.write_text("---\ntitle: T\njob_revision: 0\nrevision: 9\n---\nText.\n")
    queue = tmp_path / "queue.csv"
    queue.write_text("job_id,title,html,Job Revision\na,A,<p>A</p>,7\nb,B,<p>B</p>,\n")
    assert [job.article.revision for job in read_jobs([post, queue])] == [0, 7, None]
    assert [job.article.revision for job in read_jobs([post, queue], revision=0)] == [0, 0, 0]


@pytest.mark.parametrize("revision", ["-1", "1.5", "true", "1.7E+09"])
def test_a_revision_that_is_no_whole_number_is_refused_with_its_line(tmp_path, revision):
    post = tmp_path / "post.md"
    post.write_text(f"---\ntitle: T\njob_revision: {revision}\n---\nText.\n")
    with pytest.raises(InvalidInput, match=r"post.md:3: .*job_revision must be a whole number"):
        read_jobs([post])
