"""A file to upload: known by its content, and able to travel as JSON with its bytes."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, Self

from pydantic_core import CoreSchema, core_schema
lazy import filetype

from pressonce.errors import Failed, InvalidInput

MAX_FILE = 100 * 2**20
_LONGEST_CAPTION = 500  # WordPress is sent it in a URL
_HEAD = 8192  # bytes that tell a file's type
# What XML cannot carry.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class File:
    """A PDF, sound, film or image to upload. Make one with `open` or `from_bytes`."""

    name: str
    sha256: str
    mime: str
    extension: str
    alt: str = ""
    caption: str = ""
    url: str | None = field(default=None, repr=False)
    """Where it was fetched from, if it was."""
    path: Path | None = field(default=None, compare=False)
    data: bytes = field(default=b"", repr=False, compare=False)
    """The content of one that has no path."""

    NOUN: ClassVar[str] = "file"
    _TYPES: ClassVar[tuple[str, ...]] = ("image/", "audio/", "video/", "application/pdf")
    _WRONG_TYPE: ClassVar[str] = "is not a PDF, an image, audio or video, so it is not uploaded."

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) for text in (self.alt, self.caption)):
            raise InvalidInput(f"The alt and caption of {self.name!r} must be text.")
        if len(self.caption) > _LONGEST_CAPTION:
            raise InvalidInput(
                f"The caption of {self.name!r} is over the limit of {_LONGEST_CAPTION} characters."
            )
        if _CONTROL.search(self.caption):
            raise InvalidInput(f"The caption of {self.name!r} holds a control character.")

    @classmethod
    def open(cls, path: str | Path, *, alt: str = "", caption: str = "") -> Self:
        """Return the file at `path`, wherever that is. Use it only for paths that you chose.

        Raises InvalidInput if it is missing, unreadable, too large or of the wrong type.
        """
        path = Path(path)
        try:
            if not path.is_file():
                raise InvalidInput(f"The {cls.NOUN} {path} does not exist.")
            stat = path.stat()
            cls._check_size(stat.st_size, str(path))
            head, sha256 = _examine(path.absolute(), stat.st_size, stat.st_mtime_ns)
        except OSError as error:
            raise InvalidInput(f"The {cls.NOUN} {path} cannot be read: {error.strerror}.") from None
        mime, extension = cls._type_of(head, str(path))
        return cls(path.name, sha256, mime, extension, alt, caption, path=path.absolute())

    @classmethod
    def from_bytes(cls, data: bytes, *, name: str = "", alt: str = "", caption: str = "") -> Self:
        """Return a file with this content, which also decides its type. `name` titles it.

        Raises InvalidInput if the content is too large or of the wrong type.
        """
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InvalidInput(f"The {cls.NOUN} must be bytes, not {type(data).__name__}.")
        data = bytes(data)
        name = PurePosixPath(str(name)).name
        shown_name = repr(name) if name else "The data"
        cls._check_size(len(data), repr(name))
        mime, extension = cls._type_of(data[:_HEAD], shown_name)
        sha256 = hashlib.sha256(data).hexdigest()
        name = name or f"{cls.NOUN}.{extension}"
        return cls(name, sha256, mime, extension, alt, caption, data=data)

    @property
    def stem(self) -> str:
        """The name without its extension."""
        return PurePosixPath(self.name).stem

    @property
    def identity(self) -> str:
        """What stands for it in a fingerprint.

        For a fetched file that is its URL: a host may encode it anew for each request, and the
        caller's input has not changed for that.
        """
        return self.url or self.sha256

    @property
    def size(self) -> int:
        """Its length in bytes, or 0 if it has gone, which `read` reports."""
        if not self.path:
            return len(self.data)
        try:
            return self.path.stat().st_size
        except OSError:
            return 0

    def read(self) -> bytes:
        """Return the content. Raises Failed if it has gone or changed since it was opened."""
        if not self.path:
            return self.data
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise Failed(
                f"The {self.NOUN} {self.path} can no longer be read: {error.strerror}."
            ) from None
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise Failed(
                f"The {self.NOUN} {self.path} changed while it was being published. Run again."
            )
        return data

    @classmethod
    def _check_size(cls, size: int, name: str) -> None:
        if size > MAX_FILE:
            raise InvalidInput(f"The {cls.NOUN} {name} is over the limit of {MAX_FILE >> 20} MB.")

    @classmethod
    def _type_of(cls, head: bytes, name: str) -> tuple[str, str]:
        """Return the MIME type and the extension that the first bytes call for."""
        kind = filetype.guess(head)
        if not kind or not kind.mime.startswith(cls._TYPES):
            raise InvalidInput(f"{name} {cls._WRONG_TYPE}")
        return kind.mime, kind.extension

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        """Dumped, a file is its bytes, never a path: a message must not make a worker read one."""
        text = core_schema.str_schema()
        optional_text = core_schema.typed_dict_field(text, required=False)
        message = core_schema.typed_dict_schema(
            {
                "data": core_schema.typed_dict_field(text),
                "name": optional_text,
                "alt": optional_text,
                "caption": optional_text,
                "url": optional_text,
            },
            extra_behavior="forbid",
        )
        return core_schema.no_info_wrap_validator_function(
            cls._validate,
            message,
            serialization=core_schema.wrap_serializer_function_ser_schema(
                _serialize, schema=core_schema.any_schema()
            ),
        )

    @classmethod
    def _validate(cls, given: Any, as_message: core_schema.ValidatorFunctionWrapHandler) -> Self:
        if isinstance(given, cls):
            return given
        message = as_message(given)
        data = base64.b64decode(message.pop("data"), validate=True)
        url = message.pop("url", None)
        try:
            return replace(cls.from_bytes(data, **message), url=url)
        except InvalidInput as error:
            raise ValueError(str(error)) from None


def identities(files: Mapping[str, File]) -> dict[str, str]:
    """Return what a body's files, by their addresses in it, add to its fingerprint.

    One that was fetched from that very address adds nothing, as the body holds the address.
    """
    return {address: file.identity for address, file in files.items() if file.url != address}


def _serialize(file: Any, as_usual: core_schema.SerializerFunctionWrapHandler) -> Any:
    if not isinstance(file, File):  # another member of a union
        return as_usual(file)
    message = {
        "name": file.name,
        "data": base64.b64encode(file.read()).decode(),
        "alt": file.alt,
        "caption": file.caption,
    }
    if file.url:
        message["url"] = file.url
    return message


@lru_cache(maxsize=1024)  # many articles share a logo
def _examine(path: Path, size: int, modified: int) -> tuple[bytes, str]:
    """Return a file's first bytes and its SHA-256."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
        file.seek(0)
        return head, hashlib.file_digest(file, "sha256").hexdigest()
