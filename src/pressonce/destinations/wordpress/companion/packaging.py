"""The plugin's PHP, in the forms that a site can install."""

import io
import re
import zipfile
from pathlib import Path

_NAME = "pressonce-companion"
_FOLDER = Path(__file__).with_name("plugin")
_MAIN_FILE = f"{_NAME}.php"
# A line of the main file that loads another file.
_REQUIRE = re.compile(r"^require_once __DIR__ \. '/(?P<path>[^']+)';$", re.M)


def plugin_zip() -> bytes:
    """Return the archive that wp-admin takes under Plugins > Add New > Upload."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for file in sorted(_FOLDER.rglob("*.php")):
            path = file.relative_to(_FOLDER).as_posix()
            writer.writestr(f"{_NAME}/{path}", _read(path))
    return archive.getvalue()


def plugin_source() -> str:
    """Return the plugin as one PHP file, which is how WordPress loads a must-use plugin."""
    return _REQUIRE.sub(lambda line: _read(line["path"]).removeprefix("<?php"), _read(_MAIN_FILE))


def plugin_version() -> str:
    """Return the version of the plugin that comes with this client."""
    _, _, after_label = _read(_MAIN_FILE).partition("* Version:")
    return after_label.split()[0]


def _read(path: str) -> str:
    return (_FOLDER / path).read_text(encoding="utf-8")
