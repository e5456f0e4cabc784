import os
from types import SimpleNamespace

import pytest

from arena.errors import InputError
from arena.files import read_text

TEXT = "# Zoë\u2019s openings, 5 €\nd c\n\nd d\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_alike(tmp_path, encoding, line_end):
    mark = "\ufeff" if encoding.endswith(("-le", "-be")) else ""
    (tmp_path / "f").write_bytes((mark + TEXT).replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "f", 1000) == TEXT


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbf", ""),
        (b"\xff\xfe4\x004\0\n\0", "44\n"),
        (b"\xef\xbb\xbfa\n\xef\xbb\xbfb\n", "a\nb\n"),
        (b"a\r\n\x1a", "a\n"),
    ],
)
def test_edges(tmp_path, caplog, data, text):
    (tmp_path / "f").write_bytes(data)
    assert read_text(tmp_path / "f", 100) == text
    assert not caplog.records


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"PK\3\4\x14\0\0\0\x08\0\1\2\3\4",
        bytes(100),
        bytes(range(256)),
        b"\xff\xfea\0b",
        b"\xef\xbb\xbfZo\xeb",
    ],
)
def test_binary_is_refused(tmp_path, data):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match="f: this is not a text file"):
        read_text(tmp_path / "f", 1000)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="gone: no such file"):
        read_text(tmp_path / "gone", 10)
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path, 10)


def test_the_limit_is_exact_and_holds_for_an_endless_stream(tmp_path):
    (tmp_path / "f").write_text("12345")
    assert read_text(tmp_path / "f", 5) == "12345"
    for path in (tmp_path / "f", "/dev/zero"):
        with pytest.raises(InputError, match=r"too large.* 4 bytes"):
            read_text(path, 4)


def test_pipe():
    read_end, write_end = os.pipe()
    os.write(write_end, TEXT.encode("utf-16"))
    os.close(write_end)
    with open(read_end):
        assert read_text(f"/dev/fd/{read_end}", 1000) == TEXT


@pytest.mark.parametrize("text", ["name,id\n😀,6762\nMüller,2176\n€uro,7829\n", "é,é,1-0\n" * 30, "44\n"])
def test_short_utf_8_is_never_taken_for_something_else(tmp_path, text):
    (tmp_path / "f").write_text(text, "utf-8")
    assert read_text(tmp_path / "f", 1000) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("text", [TEXT, "44\n"])
def test_wide_text_with_no_byte_order_mark_is_refused(tmp_path, encoding, text):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match=r"no byte order mark\. Save it as plain UTF-8"):
        read_text(tmp_path / "f", 1000)


def test_windows_1252_is_said_to_be_assumed_once(tmp_path, capsys):
    for encoding in ("utf-8", "cp1252", "cp1252"):
        (tmp_path / encoding).write_text(TEXT, encoding)
        read_text(tmp_path / encoding, 1000)
    [line] = capsys.readouterr().err.splitlines()
    assert "cp1252 is not UTF-8, so it was taken for Windows-1252" in line


def test_no_installed_detector_is_asked(tmp_path, monkeypatch):
    monkeypatch.setattr("bs4.dammit.chardet_module", SimpleNamespace(detect=pytest.fail))
    (tmp_path / "f").write_text("name\nŤapák\n", "cp1250")
    with pytest.raises(InputError, match="f, line 2: the text is neither UTF-8 nor Windows-1252"):
        read_text(tmp_path / "f", 1000)
