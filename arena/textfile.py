"""The one place that decodes users' text files."""

import codecs
import os
import re

from arena.errors import InputError

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x19]")
_SAMPLE_BYTES = 4096
_CHUNK_BYTES = 1 << 20


def read_text(path: str | os.PathLike[str], limit_bytes: int) -> str:
    """The text of a file or pipe, with `\\n` line ends and no byte order mark.

    Reads UTF-8, UTF-16 and Windows-1252. Raises `InputError` for what is missing, unreadable, binary or
    longer than `limit_bytes`.
    """
    try:
        text = _decode(_read_bytes(path, limit_bytes))
    except UnicodeDecodeError:
        text = None
    if text is None or _NOT_TEXT.search(text):
        raise InputError(f"{path}: this is not a text file, or it is damaged. Save it as plain UTF-8 text.")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep a mark at each seam, and DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def _read_bytes(path: str | os.PathLike[str], limit_bytes: int) -> bytearray:
    data = bytearray()
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            while size <= limit_bytes and (chunk := file.read(_CHUNK_BYTES)):
                data += chunk
                size = len(data)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}.") from None
    if size > limit_bytes:
        raise InputError(f"{path}: too large. The limit for such a file is {limit_bytes:,} bytes.")
    return data


def encoding_of(start: bytes | bytearray) -> str | None:
    """The wide encoding that the start of a text shows, if any."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero that is half of each ASCII character.
    even, odd = start[0:_SAMPLE_BYTES:2].count(0), start[1:_SAMPLE_BYTES:2].count(0)
    ascii_characters = abs(even - odd)
    if ascii_characters * 10 > min(len(start), _SAMPLE_BYTES):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode(data: bytearray) -> str:
    if encoding := encoding_of(data):
        return data.decode(encoding)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252")
