"""Images from bytes and from URLs, captions, srcset, and the files that a body links to."""

import gzip
import json
import secrets
import socket
import threading
import time
import wave
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from bs4 import BeautifulSoup
from pydantic import TypeAdapter, ValidationError
from support import changed, edit_post, new_job, picture, publish, run_command
from test_articles import attachments
from test_media import OPEN_TO_STRANGERS, leaks

from pressonce import Article, Deferred, Image, InvalidInput
from pressonce.content import fetching
from pressonce.content.attachment_ids import with_attachment_ids
from pressonce.content.shown import shown_digest

PDF = b"%PDF-1.4\n%%EOF\n"
MP4 = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom\0\0\0\x18free"


@pytest.fixture
def png(tmp_path):
    return picture(tmp_path / "unused.png").read_bytes()


@pytest.fixture
def host():
    """A server of images. `routes` maps a path to its status, headers and chunks."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers)
            status, headers, chunks = server.routes.get(self.path, (404, {}, []))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.writelines(chunks)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes = {}
        server.seen = []
        server.name = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.name}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_an_image_travels_as_its_bytes_and_outlives_its_file(tmp_path):
    path = picture(tmp_path / "a.png")
    content = path.read_bytes()
    image = Image.open(path, alt="Alt", caption="Caption")
    message = TypeAdapter(Image).dump_json(image)
    path.unlink()
    received = TypeAdapter(Image).validate_json(message)
    assert (received, received.read()) == (image, content)
    assert str(tmp_path) not in message.decode()


def test_a_serialised_image_cannot_name_a_local_file(tmp_path):
    path = str(picture(tmp_path / "a.png"))
    whole = TypeAdapter(Image).dump_python(Image.open(path))
    for message in (path, {"path": path}, whole | {"path": path}, {"name": path, "data": ""}):
        with pytest.raises(ValidationError):
            TypeAdapter(Image).validate_json(json.dumps(message))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": PDF}, "not an image"),
        ({"data": b""}, "not an image"),
        ({"data": "a.png"}, "must be bytes"),
        ({"caption": "x" * 501}, "over the limit"),
        ({"caption": "\0"}, "control character"),
        ({"alt": None}, "must be text"),
    ],
)
def test_a_bad_image_from_bytes_is_refused(png, change, cause):
    with pytest.raises(InvalidInput, match=cause):
        Image.from_bytes(**{"data": png} | change)


def test_a_fetch_follows_a_redirect_on_its_host_with_no_cookie_or_login(
    host, png, tmp_path, monkeypatch
):
    netrc = tmp_path / "netrc"
    netrc.write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", str(netrc))
    host.routes["/old.png"] = (302, {"Location": "/new", "Set-Cookie": "id=1"}, [])
    host.routes["/new"] = (200, {}, [png])
    image = Image.fetch(f"{host.url}/old.png")
    assert (image.read(), image.name) == (png, "old.png")
    plain = {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}
    assert [set(headers) for headers in host.seen] == [plain, plain]


def test_a_fetch_goes_to_no_other_host_and_sends_no_login_from_a_url(host, png):
    host.routes["/a.png"] = (200, {}, [png])
    elsewhere = f"http://localhost:{host.server_port}/a.png"
    with_login = f"http://me:secret@{host.name}/a.png"
    for target in (elsewhere, with_login):
        host.routes["/away"] = (302, {"Location": target}, [])
        with pytest.raises(InvalidInput, match="is not followed"):
            Image.fetch(f"{host.url}/away")
    with pytest.raises(InvalidInput, match="holds a login") as refusal:
        Image.fetch(with_login)
    assert "secret" not in str(refusal.value)
    assert len(host.seen) == 2


def trickle():
    while True:
        time.sleep(0.02)
        yield b"."


def test_a_fetch_that_fails_says_whether_a_retry_may_help(host, png, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_DOWNLOAD", 2**20)
    cases = [
        ((404, {}, []), InvalidInput, "HTTP 404"),
        ((503, {}, []), Deferred, "HTTP 503"),
        ((200, {}, [b"<html>Log in</html>"]), InvalidInput, "not an image"),
        ((200, {"Content-Encoding": "gzip"}, [gzip.compress(png)]), InvalidInput, "not an image"),
        ((200, {}, iter(lambda: png, None)), InvalidInput, "over the limit of 1 MB"),
        ((302, {"Location": "/a?token=secret"}, []), InvalidInput, "redirects more than"),
    ]
    for reply, error, cause in cases:
        host.routes["/a?token=secret"] = reply
        with pytest.raises(error, match=cause) as raised:
            Image.fetch(f"{host.url}/a?token=secret")
        assert "secret" not in str(raised.value)

    monkeypatch.setattr(fetching, "SECONDS", 0.6)
    host.routes["/slow"] = (200, {}, trickle())
    with pytest.raises(Deferred, match="could not be fetched"):
        Image.fetch(f"{host.url}/slow")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Deferred, match="ConnectError"):
            Image.fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/a.png")


def test_only_listed_hosts_are_fetched_and_the_fingerprint_stays_that_of_the_url(host, png):
    host.routes["/a.png"] = (200, {}, [png])
    url = f"{host.url}/a.png"
    fields = {"title": "T", "markdown": f"![]({url})", "featured_image": url}
    left_remote = Article(**fields, fetch_images_from=["localhost", "127.0.0.1"])
    assert (left_remote.files, host.seen) == ([], [])
    fetched = Article(**fields, fetch_images_from=[host.name])
    assert [file.read() for file in fetched.files] == [png, png]
    assert len(host.seen) == 1
    assert fetched.fingerprint == left_remote.fingerprint
    for hosts in (host.name, [host.url], ["*"]):
        with pytest.raises(InvalidInput, match="must be a list of hosts"):
            Article(**fields, fetch_images_from=hosts)


def test_the_command_uploads_a_fetched_image_once_though_its_host_encodes_it_anew(
    site, proxy, env, host, png, tmp_path
):
    host.routes["/a.png"] = (200, {}, [png])
    (tmp_path / "pressonce.toml").write_text(
        f'fetch_images_from = ["{host.name}"]\nheaders_env = {{X-Gate = "GATE"}}'
    )
    job_id = secrets.token_hex(4)
    (tmp_path / "post.md").write_text(f"# {job_id}\n\n{job_id} ![]({host.url}/a.png)")

    def outcome():
        arguments = ("publish", "post.md", "--job-id", job_id, "--update", "--json")
        done = run_command(*arguments, env=env | {"GATE": "open"}, cwd=tmp_path)
        return done.lines[0]["outcome"]

    assert outcome() == "created"
    [attachment] = attachments(site, Image.from_bytes(png))
    assert httpx.URL(attachment["guid"]).path in site.posts(job_id)[0]["post_content"]
    writes = len(proxy.writes)
    host.routes["/a.png"] = (200, {}, [picture(tmp_path / "other.png").read_bytes()])
    assert (outcome(), len(proxy.writes)) == ("adopted", writes)
    assert not any("X-Gate" in headers or "Authorization" in headers for headers in host.seen)


def test_an_image_gets_its_captions_and_a_srcset(site, connect, publisher, tmp_path):
    content = picture(tmp_path / "big.png", size=(700, 400)).read_bytes()
    image = Image.from_bytes(content, name="Big.png", caption="R&D <b> in May")
    markdown = f'{secrets.token_hex(4)}\n\n![A square](big.png "Figure 1: <b> [gallery]")'
    job = new_job(html="", markdown=markdown, images={"big.png": image})
    receipt = publish(publisher(destination=connect(site.url)), job)
    assert receipt.warnings == ()
    [attachment] = attachments(site, image)
    assert attachment["post_excerpt"] == "R&amp;D &lt;b&gt; in May"
    body = site.posts(job.job_id)[0]["post_content"]
    assert f'<!-- wp:image {{"id":{attachment["ID"]}}} -->' in body
    figure = BeautifulSoup(httpx.get(receipt.url).text, "html5lib").select_one(".wp-block-image")
    assert figure.figcaption.text == "Figure 1: <b> [gallery]"
    assert figure.img["width"] == "700"
    assert "300w" in figure.img["srcset"]

    # The class is no edit of a person's, whether it is there or not.
    edit_post(site, receipt.post_id, post_content=body.replace(f"wp-image-{attachment['ID']}", ""))
    longer = changed(job, html="", markdown=f"{markdown}\n\nMore.")
    updater = publisher("another ledger", destination=connect(site.url))
    assert publish(updater, longer, if_changed="update").outcome == "updated"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<img src=a>", '<img src=a class="wp-image-7">'),
        ("<img class='x wp-image-3' src='a'/>", "<img class=\"x wp-image-7\" src='a'/>"),
        (
            '<!-- wp:image {"id":3,"a":"\\u003c"} --><img src="a">',
            '<!-- wp:image {"id":7,"a":"\\u003c"} --><img src="a" class="wp-image-7">',
        ),
        (
            '<!-- wp:group --><!-- wp:image {"align":"left"} --><img src="a">',
            '<!-- wp:group --><!-- wp:image {"id":7,"align":"left"} -->'
            '<img src="a" class="wp-image-7">',
        ),
        ('<!-- wp:cover --><!-- wp:html --><!-- /wp:html --><img src="a">', None),
        ('<!-- <img src="a"> --><img src="b"><a href="a">', None),
    ],
)
def test_the_attachment_id_goes_only_where_a_block_stays_valid(body, expected):
    marked = with_attachment_ids(body, {"a": 7})
    assert marked == (expected or body)
    assert shown_digest(marked) == shown_digest(body)


def test_linked_files_are_uploaded_once_and_hidden_until_their_post_is_live(
    site, connect, publisher, tmp_path
):
    (tmp_path / "menu.pdf").write_bytes(PDF + secrets.token_bytes(8))
    (tmp_path / "tour.mp4").write_bytes(MP4 + secrets.token_bytes(16))
    with wave.open(str(tmp_path / "bell.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(secrets.token_bytes(800))
    names = ["menu.pdf", "map.png", "tour.mp4", "poster.png", "bell.wav"]
    picture(tmp_path / "map.png")
    picture(tmp_path / "poster.png")
    html = (
        '<a href="{}#page=2">Menu</a> <a href="{}">Map</a> <a href="/next/">Next</a>'
        '<video src="{}" poster="{}"></video><audio src="{}"></audio>'
    )
    job = new_job(html=html.format(*names), status="draft", folder=tmp_path)
    with site.plugin(OPEN_TO_STRANGERS):
        receipt = publish(publisher(destination=connect(site.url)), job)
        assert leaks(site, job) == []
        edit_post(site, receipt.post_id, post_status="publish")
        assert leaks(site, job) == ["list", "item"] * len(names)
    again = new_job(html=f"<p>Again {job.job_id}</p>{job.article.html}", folder=tmp_path)
    publish(publisher("another ledger", destination=connect(site.url)), again, allow_repeat=True)

    urls = []
    for name, file in zip(names, job.article.files, strict=True):
        [attachment] = attachments(site, file)
        assert httpx.get(attachment["guid"]).content == (tmp_path / name).read_bytes()
        urls.append(attachment["guid"])
    for each in (job, again):
        assert html.format(*urls) in site.posts(each.job_id)[0]["post_content"]


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in ("../outside.pdf", "menu.pdf", ".private/plan.pdf", "code.py", "static/top.pdf"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_bytes(PDF)
    for name in ("keys.pdf", ".env", "other.md", "pressonce.toml"):
        (project / name).write_text("# hunter2")
    (project / "to-outside.pdf").symlink_to(tmp_path / "outside.pdf")
    (project / "to-hidden.pdf").symlink_to(project / ".private/plan.pdf")
    return project


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ('<a href="../outside.pdf">', "outside the project"),
        ('<a href="to-outside.pdf">', "outside the project"),
        ('<a href=".private/plan.pdf">', "is hidden"),
        ('<a href="to-hidden.pdf">', "is hidden"),
        ('<a href="keys.pdf">', "is not a PDF"),
        ('<a href="missing.pdf">', "does not exist"),
        ('<audio src=".env">', "is hidden"),
        ('<video><source src="code.py">', "not named as"),
        ('<iframe src="pressonce.toml">', "not named as"),
        ('<video poster="missing.png">', "does not exist"),
    ],
)
def test_only_media_inside_the_project_is_uploaded(project, html, cause):
    with pytest.raises(InvalidInput, match=cause):
        Article(title="T", html=html, folder=project)


def test_links_to_pages_and_to_what_the_site_may_serve_are_left_alone(project):
    links = ["other.md", "a.html", "about/", "#top", "?p=1", ".env", "code.py", "/theirs.pdf"]
    html = "".join(f'<a href="{link}">x</a>' for link in [*links, "/top.pdf", "menu.pdf"])
    html += """<script>write('<img src="b.png">')</script><iframe src="/map/"></iframe>"""
    article = Article(title="T", html=html, folder=project)
    assert (article.images, list(article.linked_files)) == ({}, ["/top.pdf", "menu.pdf"])
    (project / "menu.pdf").write_bytes(PDF * 2)
    assert Article(title="T", html=html, folder=project).fingerprint != article.fingerprint


@pytest.mark.parametrize(
    "html", ['<img src="{}">', '<img srcset="{} 2x">', '<video src="{}">', '<a href="{}">']
)
def test_a_relative_address_with_no_folder_is_refused(html):
    with pytest.raises(InvalidInput, match=r"'a\.png' is relative.*folder="):
        Article(title="T", html=html.format("a.png"))
    assert Article(title="T", html=html.format("/a.png")).files == []
