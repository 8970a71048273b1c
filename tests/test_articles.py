"""Whole articles: terms, images and the other fields, on each way of reaching the site."""

import re
import secrets
from datetime import UTC, datetime

import httpx
import pytest
from support import assert_one_post, at, drop_reply, kill_at_each_request, new_job, picture, publish
from test_races import race

from pressonce import Article, Failed, InvalidInput
from pressonce.destinations.wordpress.library.media import word_for
from pressonce.testing import Reply


def rich_job(folder):
    name = secrets.token_hex(4)
    files = [
        picture(folder / name / file)
        for file in ("a.png", "b c.jpg", "Größe 日本.png", "cover.png")
    ]
    html = "".join(
        f'<p>Picture {name}</p><img src="{file.name}" alt="A &quot;{n}&quot;">'
        for n, file in enumerate(files[:3])
    )
    terms = {"tags": [f"one {name}", f"R&D {name}"], "categories": [f"News {name}"]}
    return new_job(html=html, featured_image="cover.png", folder=folder / name, **terms)


def attachments(site, image):
    word = word_for(image)
    return site.sql(
        "SELECT * FROM wp_posts WHERE post_type = 'attachment' AND post_name LIKE %s", f"{word}%"
    )


def assert_whole(site, job, *receipts):
    post, article = assert_one_post(site, job, *receipts), job.article
    [hook] = site.publish_hooks(job.job_id)
    names = [name.replace("&", "&amp;") for name in (*article.tags, *article.categories)]
    assert sorted(hook["terms"]) == sorted(names)
    assert [len(site.sql("SELECT * FROM wp_terms WHERE name = %s", name)) for name in names] == [
        1
    ] * len(names)
    uploaded = [attachments(site, image) for image in article.files]
    assert list(map(len, uploaded)) == [1] * 4
    assert hook["meta"]["_thumbnail_id"] == [str(uploaded[-1][0]["ID"])]
    shown = re.findall(r'src="http://[^/]+([^"]+)" alt="A &quot;\d&quot;"', post["post_content"])
    assert [httpx.get(site.url + path).content for path in shown] == [
        image.read() for image in article.files[:3]
    ]


def test_four_racing_processes_leave_one_post_four_attachments_and_no_doubled_term(
    site, connect, request, tmp_path
):
    for _ in range(request.config.getoption("--rounds")):
        job = rich_job(tmp_path)
        assert_whole(site, job, *race(site, [connect] * 4, job, tmp_path))


def test_racing_uploads_that_all_find_their_file_name_free_leave_one_attachment(
    site, connect, tmp_path
):
    job = new_job(featured_image=picture(tmp_path / "a.png"), folder=tmp_path)
    with site.plugin(
        "add_filter('wp_unique_filename', function ($name) { usleep(500000); return $name; });"
    ):
        assert_one_post(site, job, *race(site, [connect] * 2, job, tmp_path))
    [kept] = attachments(site, job.article.featured_image)
    assert (
        httpx.get(site.url + httpx.URL(kept["guid"]).path).content
        == job.article.featured_image.read()
    )


def test_a_kill_at_each_request_leaves_the_same(site, connect, way, tmp_path):
    kills = {"moment": "after", "ledger": "lost", "writes_only": way != "rest"}
    for job, receipt in kill_at_each_request(
        site, connect, lambda: rich_job(tmp_path), tmp_path, **kills
    ):
        assert_whole(site, job, receipt)


def test_every_field_arrives(site, connect, publisher):
    name, body = (
        secrets.token_hex(4),
        "\n  <P class=x>Ünï &copy;\r\n\\n</P>\n<img src='https://127.0.0.1:9/a.png'><br>\n",
    )
    job = new_job(
        title=f"1 < 2 &amp; <script> {name}",
        html=body,
        excerpt="R&D, in short.",
        slug=f"my-{name}",
        date=datetime(2020, 5, 6, 7, 8, 9, tzinfo=UTC),
        author="author2",
        categories=[f"Parent {name}/Child"],
        custom_fields={"seo_title": 'A "quoted" \\ value', "_protected": "x"},
    )
    receipt = publish(publisher(destination=connect(site.url)), job)
    post = assert_one_post(site, job, receipt)
    assert post["post_content"].startswith(f"{body}\n\n<p class=")
    assert post["post_title"] == f"1 &lt; 2 &amp;amp; &lt;script&gt; {name}"
    assert (post["post_excerpt"], post["post_name"], post["post_author"]) == (
        "R&D, in short.",
        f"my-{name}",
        4,
    )
    assert post["post_date_gmt"] == datetime(2020, 5, 6, 7, 8, 9)
    assert site.publish_hooks(job.job_id)[0]["meta"]["seo_title"] == ['A "quoted" \\ value']
    parents = site.php(f"return get_category_parents(wp_get_post_categories({post['ID']})[0]);")
    assert parents == f"Parent {name}/Child/"
    assert [re.search("'(.*?)'", warning)[1] for warning in receipt.warnings] == ["_protected"]


def test_a_date_without_a_zone_is_on_the_sites_clock(site, connect, publisher):
    job = new_job(local_date=datetime(2040, 7, 1, 9))
    with site.plugin("add_filter('pre_option_timezone_string', fn() => 'America/New_York');"):
        assert publish(publisher(destination=connect(site.url)), job).date == datetime(
            2040, 7, 1, 13, tzinfo=UTC
        )


def test_terms_match_by_their_whole_name(site, connect, publisher):
    worker, n = publisher(destination=connect(site.url)), secrets.token_hex(3)
    site.php(f"wp_insert_term('CI/CD {n}', 'category');")
    publish(
        worker,
        new_job(
            tags=[f"{n} AI marketing", f"{n} C++", f"{n} R&D"],
            categories=[f"A{n}/Same{n}", f"B{n}/Same{n}"],
        ),
    )
    job = new_job(tags=[f"{n} AI", f"{n} C#", f"{n} r&d"], categories=[f"CI/CD {n}"])
    publish(worker, job)
    assert sorted(site.publish_hooks(job.job_id)[0]["terms"]) == sorted(
        [f"{n} AI", f"{n} C#", f"{n} R&amp;D", f"CI/CD {n}"]
    )
    assert len(site.sql("SELECT * FROM wp_terms WHERE name LIKE %s", f"{n} %")) == 5
    with pytest.raises(Failed, match="Several categories"):
        publish(worker, new_job(categories=[f"Same{n}"]))


def test_a_tag_with_a_quote_does_not_swap_the_others_for_ones_with_their_slug(
    site, connect, publisher
):
    n = secrets.token_hex(3)
    site.php(f"wp_insert_term('{n} C++', 'post_tag');")
    job = new_job(tags=[f"{n} Beginner's guide", f"{n} C#"])
    post_id = publish(publisher(destination=connect(site.url)), job).post_id
    assert site.php(f"return wp_list_pluck(get_the_tags({post_id}), 'name');") == list(
        job.article.tags
    )


def test_adopting_a_persons_post_keeps_its_tags_when_one_has_a_quote(site, connect, publisher, job):
    n = secrets.token_hex(3)
    post_id = site.php(f"""wp_insert_term('{n} C++', 'post_tag');
        $tags = array_map(fn($name) => wp_insert_term("{n} $name", 'post_tag')['term_id'],
            ["Beginner's", 'C#']);
        return wp_insert_post(['post_title' => '{n}', 'post_status' => 'publish',
            'tags_input' => $tags]);""")
    assert (
        "marker" in publisher(destination=connect(site.url)).settle(job.job_id, post=post_id).stamps
    )
    assert site.php(f"return wp_list_pluck(get_the_tags({post_id}), 'name');") == [
        f"{n} Beginner's",
        f"{n} C#",
    ]


def test_elements_that_the_site_takes_out_of_the_body_are_reported(site, connect, publisher):
    job = new_job(
        html='<p>Watch it & <em>see</em>.</p><iframe src="https://127.0.0.1:9/v"></iframe>'
    )
    [warning] = publish(publisher(destination=connect(site.url, "author")), job).warnings
    assert "took <iframe> out" in warning
    assert "<iframe" not in site.posts(job.job_id)[0]["post_content"]


def test_what_a_post_type_cannot_carry_is_reported(site, connect, publisher, tmp_path):
    book = "['public' => true, 'show_in_rest' => true, 'supports' => ['title', 'editor']]"
    job = new_job(
        post_type="book", tags=["never made"], featured_image="https://127.0.0.1:9/cover.png"
    )
    with site.plugin(f"add_action('init', fn() => register_post_type('book', {book}));"):
        receipt = publish(publisher(destination=connect(site.url)), job)
    assert site.posts(job.job_id)[0]["post_type"] == "book"
    assert [warning.split(" w")[0] for warning in receipt.warnings] == [
        "The tags",
        "The featured image",
    ]
    assert site.sql("SELECT * FROM wp_terms WHERE name = 'never made'") == []


def test_an_unknown_author_or_a_category_that_may_not_be_made_stops_the_job(site, proxy, publisher):
    with pytest.raises(Failed, match="no author called 'Nobody'"):
        publish(publisher(), new_job(author="Nobody", tags=["never made"]))
    assert not proxy.writes
    job = new_job(categories=["Not for authors"])
    with pytest.raises(Failed, match="Not for authors"):
        publish(publisher(user="author"), job)
    assert site.creates(job.job_id) == 0


def test_an_image_is_known_by_its_content_whatever_its_name_or_transport(site, publisher, tmp_path):
    for first in (False, True):
        image = picture(
            tmp_path / "huge.jpg", size=(3000, 40)
        )  # WordPress serves a "-scaled" copy of this
        (tmp_path / "renamed.jpeg").write_bytes(image.read_bytes())
        for xmlrpc, name in ((first, "huge.jpg"), (not first, "renamed.jpeg")):
            job = new_job(html=f'<img src="{name}">', folder=tmp_path)
            publish(publisher(destination=site.destination(xmlrpc=xmlrpc)), job)
            assert httpx.get(
                re.search('src="(.*?)"', site.posts(job.job_id)[0]["post_content"])[1]
            ).is_success
        assert len(attachments(site, job.article.files[0])) == 1


def test_each_local_size_in_a_srcset_is_uploaded_and_rewritten(site, publisher, tmp_path):
    names = [picture(tmp_path / name).name for name in ("dark.png", "small.png", "large.png")]
    html = (
        '<picture><source srcset="{0}">'
        '<img src="{1}" srcset="{1}, {2} 2x,https://127.0.0.1:9/a,b.png 3x"></picture>'
    )
    job = new_job(html=html.format(*names), folder=tmp_path)
    publish(publisher(), job)
    urls = [attachments(site, job.article.images[name])[0]["guid"] for name in names]
    small_id = attachments(site, job.article.images["small.png"])[0]["ID"]
    expected = html.format(*urls).replace('3x">', f'3x" class="wp-image-{small_id}">')
    assert site.posts(job.job_id)[0]["post_content"].startswith(expected)


@pytest.mark.parametrize(
    "fault", [drop_reply, lambda request: request.forward() and Reply(500, b"Out of memory")]
)
def test_an_upload_that_arrived_is_not_sent_again(site, proxy, publisher, tmp_path, fault):
    job = new_job(featured_image=picture(tmp_path / "a.png"), folder=tmp_path)
    proxy.rule = at("library", fault)
    assert_one_post(site, job, publish(publisher(), job))
    assert len(attachments(site, job.article.featured_image)) == 1


NO_FOLDER = """
foreach (['wp_handle_sideload_prefilter', 'pre_upload_error'] as $upload)
add_filter($upload, function ($same) {
    if (%s) add_filter('upload_dir', fn($dir) => ['path' => ABSPATH . 'index.php/2031'] + $dir);
    return $same;
});"""


def test_an_upload_that_lost_the_race_to_make_the_months_folder_is_sent_again(
    site, connect, publisher, tmp_path
):
    job = new_job(featured_image=picture(tmp_path / "a.png"), folder=tmp_path)
    worker = publisher(destination=connect(site.url))
    with site.plugin(NO_FOLDER % "true"), pytest.raises(Failed, match="Unable to create directory"):
        publish(worker, job)
    with site.plugin(NO_FOLDER % f"add_option('{job.job_id}', 1)"):
        assert_one_post(site, job, publish(worker, job))
    assert len(attachments(site, job.article.featured_image)) == 1


def test_an_upload_that_is_too_large_is_named_and_nothing_is_published(
    site, proxy, publisher, tmp_path
):
    job = new_job(featured_image=picture(tmp_path / "big.png"), folder=tmp_path)
    proxy.rule = at("library", lambda request: Reply(413, b"<html>Too large</html>"))
    with pytest.raises(Failed, match=r"too large.*big\.png"):
        publish(publisher(), job)
    assert site.creates(job.job_id) == 0


def test_a_draft_that_php_left_half_made_is_finished_before_it_goes_live(
    site, proxy, publisher, tmp_path
):
    job = rich_job(tmp_path)
    die_once = f"add_action('rest_insert_post', fn() => add_option('{job.job_id}', 1) && exit());"
    with site.plugin(die_once):
        assert_whole(site, job, publish(publisher(), job))


@pytest.mark.parametrize(
    ("src", "cause"),
    [
        ("../secret.png", "outside the project"),
        ("%2e%2e/secret.png", "does not exist"),
        ("link.png", "outside the project"),
        ("{outside}", "does not exist in the project folder"),
        ("file://{outside}", "does not exist"),
        ("notes.png", "not an image"),
        ("missing.png", "does not exist"),
    ],
)
def test_only_images_inside_the_project_are_uploaded(tmp_path, src, cause):
    project, outside = tmp_path / "project", picture(tmp_path / "secret.png")
    project.mkdir()
    (project / "link.png").symlink_to(outside)
    (project / "notes.png").write_text("PASSWORD=hunter2")
    with pytest.raises(InvalidInput, match=cause):
        Article(title="T", html=f'<img src="{src.format(outside=outside)}">', folder=project)


def test_the_fingerprint_follows_an_images_content_and_not_its_place(tmp_path):
    def fingerprint(folder):
        return Article(title="T", markdown="![](a.png)", folder=tmp_path / folder).fingerprint

    picture(tmp_path / "there/a.png"), picture(tmp_path / "here/a.png")
    assert fingerprint("here") != fingerprint("there")
    (tmp_path / "there/a.png").write_bytes((tmp_path / "here/a.png").read_bytes())
    assert fingerprint("here") == fingerprint("there")
