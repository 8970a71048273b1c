"""What a site or the environment says is quoted with no secret, and as words."""

import html
import json
import sys
from urllib.parse import quote, quote_plus

import pytest
from support import publish, run_command

from pressonce import PressonceError
from pressonce.destinations.http import Http
from pressonce.testing import Reply

PASSWORD = 'Zq7k W9xv <P&2m> 8rT/ uY4+ "n5é'


@pytest.mark.parametrize(
    "form",
    [
        PASSWORD,
        PASSWORD.replace(" ", ""),
        PASSWORD[:12],
        quote(PASSWORD),
        quote_plus(PASSWORD),
        html.escape(PASSWORD),
        html.escape(html.escape(PASSWORD)),
        json.dumps(PASSWORD),
    ],
)
@pytest.mark.parametrize("lead", [0, 290, 1990])
def test_a_secret_is_hidden_in_any_form_and_wherever_the_quote_is_cut(form, lead):
    said = Http([PASSWORD]).quote(f"{'.' * lead} {form} was sent")
    assert not any(part in said for part in ("Zq7", "W9x", "2m", "8rT", "uY4"))


@pytest.mark.parametrize("login", ["Bearer opaque-T0KEN-12345", "Ghost eyJhbGciOiJI.eyJpYX.T0KEN"])
def test_a_token_that_an_adapter_made_is_hidden(proxy, login):
    proxy.rule = lambda request: Reply(502, f"Got {request.headers['authorization']}".encode())
    with pytest.raises(PressonceError, match=r"Got \w+ \[secret\]\.$"):
        Http().write("POST", proxy.url, headers={"Authorization": login})


@pytest.mark.parametrize("status", [403, 500])
def test_a_page_that_quotes_the_login_puts_it_nowhere(proxy, env, tmp_path, status):
    def quoting(request):
        login = request.headers.get("authorization")
        if not (login and request.is_write):
            return request.forward()
        tokens.add(login.split()[1])
        return Reply(status, f"<title>Refused {quote(login)}</title>".encode())

    tokens = set()
    proxy.rule = quoting
    article = tmp_path / "article.md"
    article.write_text(f"# Quoted {status} {tmp_path.name}\n\nWords.", encoding="utf-8")
    arguments = ["--job-id", f"quoted-{status}", "--receipts", tmp_path / "receipts"]
    done = run_command("publish", article, *arguments, env=env | {"PRESSONCE_GRACE": "1"})
    stored = [path.read_bytes() for path in tmp_path.iterdir() if path.is_file()]
    everything = b"".join(stored).decode("latin-1") + done.stdout + done.stderr
    assert "Refused Basic [secret]" in done.stdout + done.stderr
    [token] = tokens
    assert token[:12] not in everything


def test_a_crash_page_is_named_in_any_language_and_not_quoted_as_css(site, publisher, job):
    crash = """add_filter('gettext', fn($text) => str_replace('critical error', 'Fehler', $text));
        add_action('init', fn() => no_such_function());"""
    with site.plugin(crash), pytest.raises(PressonceError, match=r"PHP crashed.*Fehler") as raised:
        publish(publisher(), job)
    assert "{" not in str(raised.value)


@pytest.mark.parametrize(
    "address", ["ftp://me:hunter22@127.0.0.1", "http://me:hunter22@127.0.0.1:port", "http://[::1"]
)
def test_an_odd_proxy_variable_gets_a_message(monkeypatch, proxy, address):
    monkeypatch.setenv("all_proxy", address)
    with pytest.raises(PressonceError, match="ALL_PROXY is not valid") as raised:
        Http().read("GET", proxy.url)
    assert "hunter22" not in str(raised.value)


def test_a_socks_proxy_without_its_package_gets_a_message(monkeypatch, proxy):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.port}")
    with pytest.raises(PressonceError, match=r"httpx\[socks\]"):
        Http().read("GET", proxy.url)
