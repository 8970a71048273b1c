"""A real WordPress that lives in a temporary folder, and a view of it that bypasses every API."""

import getpass
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import pymysql

from pressonce.destinations import Destination
from pressonce.destinations.wordpress import WordPress, WordPressXmlRpc
from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.errors import InvalidInput
from pressonce.model.key import identify
from pressonce.testing import debian
from pressonce.testing.process import Server, free_port, listens

CACHE = "wordpress"
_PHP = Path(__file__).with_name("php")
_PROGRAMS = ["php-cli", "php-mysql", "php-xml", "php-mbstring", "php-gd", "mariadb-server-core"]
_FILES = [
    "wordpress",
    "wordpress-theme-twentytwentythree",
    "php-getid3",
    "libjs-underscore",
    "libjs-cropper",
]
_EXTENSIONS = [
    "mysqlnd",
    "mysqli",
    "xml",
    "dom",
    "simplexml",
    "mbstring",
    "gd",
    "ctype",
    "fileinfo",
    "iconv",
]
_WITNESS = """CREATE TABLE witness (n SERIAL, post_id BIGINT, old_status TEXT, new_status TEXT,
    post_key VARCHAR(29), seen LONGTEXT, KEY (post_key))"""


def install() -> Path:
    """Unpack PHP, MariaDB and WordPress into the user's cache, once."""
    return debian.build_once(CACHE, lambda root: debian.unpack(root, _PROGRAMS, _FILES))


class ThrowawayWordPress:
    """A real WordPress on a loopback port, which lasts as long as its `with` block.

    It is Debian's, or the one in the folder `PRESSONCE_TEST_WORDPRESS`. `path`, such as "/blog",
    serves it from a subdirectory. `plugins` are PHP files that it must use. `php_workers` is how
    many requests PHP serves at once, 3 or more.

    Its users are administrator, editor, author, author2 and contributor. Each one's login password
    is its name, and `passwords` holds their application passwords.

    Entering raises `Failed` if a server cannot be unpacked or started, and `InvalidInput` if the
    named folder holds no WordPress.
    """

    def __init__(
        self, *, path: str = "", plugins: Sequence[Path] = (), php_workers: int = 13
    ) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{path}"
        self.passwords: dict[str, str] = {}
        self._path = path
        self._plugins = plugins
        self._php_workers = php_workers
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._root = install()
        self._env = {**debian.environment(self._root), "SITE_PATH": self._path}
        with ExitStack() as self._cleanup:
            temporary = tempfile.TemporaryDirectory(prefix="pressonce-")
            self._home = Path(self._cleanup.enter_context(temporary))
            self.folder = self._home / "site"
            self._copy_site()
            self._start_database()
            self.passwords = self.php(f"return require '{_PHP}/install.php';", installing=True)
            self._start_php()
            # Everything started, so the cleanup now waits for `__exit__`.
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def destination(
        self, user: str = "editor", *, url: str | None = None, xmlrpc: bool = False, **options: Any
    ) -> Destination:
        """Return an adapter for this site, logged in as `user`.

        `url` sends it by another way, such as a `Proxy`. `options` go to the adapter.
        """
        adapter = WordPressXmlRpc if xmlrpc else WordPress
        return adapter(url or self.url, user=user, password=self.passwords[user], **options)

    @contextmanager
    def companion(self) -> Iterator[None]:
        """Run the site with the companion plugin."""
        with self.plugin(plugin_source()):
            yield

    def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        """Run a statement in the site's database and return its rows. Raises pymysql's errors."""
        with (
            self._connect("wordpress") as connection,
            connection.cursor(pymysql.cursors.DictCursor) as cursor,
        ):
            cursor.execute(statement, values or None)
            return list(cursor.fetchall())

    def php(self, code: str, *, installing: bool = False) -> Any:
        """Run PHP inside the site, as its administrator, and return what it returns.

        Raises `Failed` if PHP ends in an error.
        """
        before_load = "define('WP_INSTALLING', true);" if installing else ""
        log_in = "" if installing else "wp_set_current_user(1);"
        script = f"""
            $_SERVER += ['HTTP_HOST' => '127.0.0.1:{self.port}', 'REQUEST_URI' => '/'];
            {before_load}
            require '{self.folder}/wp-load.php';
            {log_in}
            $result = json_encode((function () use ($wpdb) {{ {code} }})());
            echo "\\n", $result;
        """
        output = debian.run(*self._php(), "-r", script, env=self._env)
        # Whatever the code printed comes before the result's own line.
        last_line = output.rpartition("\n")[2]
        return json.loads(last_line)

    @contextmanager
    def plugin(self, code: str) -> Iterator[None]:
        """Run the site with this PHP as a must-use plugin."""
        file = self.folder / "wp-content/mu-plugins" / f"{secrets.token_hex(8)}.php"
        file.write_text(code if code.startswith("<?php") else f"<?php\n{code}", encoding="utf-8")
        try:
            yield
        finally:
            file.unlink()

    def posts(self, job_id: str) -> list[dict[str, Any]]:
        """The rows of `wp_posts`, in any status, that ever held the job's key."""
        return self.sql(
            "SELECT * FROM wp_posts "
            "WHERE ID IN (SELECT post_id FROM witness WHERE post_key = %s) ORDER BY ID",
            identify(job_id)[1],
        )

    def publish_hooks(self, job_id: str) -> list[dict[str, Any]]:
        """What the site's hooks saw, each time a post of this job was saved as published."""
        rows = self._witnessed(job_id, "new_status = 'publish'")
        return [{"from": row["old_status"], **json.loads(row["seen"])} for row in rows]

    def creates(self, job_id: str) -> int:
        """Return how many posts were ever created for this job, deleted ones included."""
        return len(self._witnessed(job_id, "old_status = 'new'"))

    def meta(self, post_id: int | str, name: str = "publication_key") -> list[str]:
        """Return every value that the post has for this custom field."""
        rows = self.sql(
            "SELECT * FROM wp_postmeta WHERE post_id = %s AND meta_key = %s", post_id, name
        )
        return [row["meta_value"] for row in rows]

    def _witnessed(self, job_id: str, condition: str) -> list[dict[str, Any]]:
        key = identify(job_id)[1]
        return self.sql(
            f"SELECT * FROM witness WHERE post_key = %s AND {condition} ORDER BY n", key
        )

    def _copy_site(self) -> None:
        source = Path(
            os.environ.get("PRESSONCE_TEST_WORDPRESS") or self._root / "usr/share/wordpress"
        )
        if not (source / "wp-settings.php").exists():
            raise InvalidInput(
                f"PRESSONCE_TEST_WORDPRESS names {source}, which holds no WordPress."
            )
        shutil.copytree(
            source, self.folder, ignore=shutil.ignore_patterns(".git", ".htaccess", "wp-config.php")
        )
        shutil.copy(_PHP / "wp-config.php", self.folder)
        (self.folder / "wp-content/mu-plugins").mkdir(exist_ok=True)
        for plugin in (_PHP / "witness.php", *self._plugins):
            shutil.copy(plugin, self.folder / "wp-content/mu-plugins")

    def _start_database(self) -> None:
        (self._home / "db").mkdir()
        command: list[str | Path] = [
            self._root / "usr/sbin/mariadbd",
            "--no-defaults",
            f"--basedir={self._root}/usr",
            f"--datadir={self._home}/db",
            f"--socket={self._home}/db.sock",
            f"--user={getpass.getuser()}",
            "--skip-networking",
            "--skip-grant-tables",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-buffer-pool-size=1G",
        ]
        server = Server(
            command, self._home / "db.log", lambda: self._connect().close(), env=self._env
        )
        self._cleanup.callback(server.stop)
        with self._connect() as connection:
            connection.query("CREATE DATABASE wordpress CHARACTER SET utf8mb4")
        self.sql(_WITNESS)

    def _start_php(self) -> None:
        address = f"127.0.0.1:{self.port}"
        command = [
            *self._php(),
            "-dopcache.enable_cli=1",
            "-S",
            address,
            "-t",
            self.folder,
            _PHP / "router.php",
        ]
        # PHP's first process serves requests too, beside those that it forks.
        env = {**self._env, "PHP_CLI_SERVER_WORKERS": str(self._php_workers - 1)}
        server = Server(command, self._home / "php.log", lambda: listens(self.port), env=env)
        self._cleanup.callback(server.stop)

    def _connect(self, database: str | None = None) -> pymysql.Connection[Any]:
        return pymysql.connect(
            unix_socket=f"{self._home}/db.sock",
            user="root",
            database=database,
            autocommit=True,
            ssl_disabled=True,
        )

    def _php(self) -> list[str | Path]:
        extensions = next(self._root.glob("usr/lib/php/2*"))
        return [
            next(self._root.glob("usr/bin/php[0-9]*")),
            "-n",
            f"-dextension_dir={extensions}",
            "-dzend_extension=opcache",
            "-dopcache.file_update_protection=0",
            "-ddisplay_errors=0",
            "-dlog_errors=1",
            "-dmemory_limit=512M",
            "-dpost_max_size=64M",
            *(f"-dextension={name}" for name in _EXTENSIONS),
        ]
