"""This module reads a TOML file of settings, and finds the line on which each key stands."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.files import read_text
from arena.settings import values
from arena.settings.secret_signs import mask_secrets
from arena.text import quoted

LARGEST_BYTES = 1_000_000
_MOST_DOTS_IN_A_LINE = 500
_ENGINE_HEADER = re.compile(r"\s*\[\[\s*engines\s*\]\]", re.IGNORECASE)


class TomlFile:
    """A parsed settings file.

    Its keys are read in any letter case, and with `-` for `_` as on the command line.
    """

    def __init__(self, path: Path, *, may_be_empty: bool = False) -> None:
        self._path = path
        text = read_text(path, LARGEST_BYTES)
        self._lines = text.split("\n")
        # A pipe has no folder of its own.
        is_pipe = not path.is_file() or path.parts[:2] == ("/", "dev")
        self.folder = os.getcwd() if is_pipe else os.path.dirname(os.path.abspath(path))
        self.table = self._with_plain_keys(self._parse(text))
        if not (self.table or may_be_empty):
            raise InputError(f"{path}: the file is empty, or holds only comments.")
        if isinstance(engines := self.table.get("engines"), list):
            self.table["engines"] = [
                self._with_plain_keys(engine) if isinstance(engine, dict) else engine for engine in engines
            ]

    def place_of_key(self, key: str, start: int = 0) -> str:
        """Name the file and the first line that sets `key`, from the line at index `start` on, for a
        message.
        """
        spelling = re.escape(key).replace("_", "[-_]")
        pattern = rf"""(^|[{{,.\[])\s*["']?{spelling}["']?\s*[=.\]]"""
        return self._place(self._find(re.compile(pattern, re.IGNORECASE), start))

    def place_of_engine(self, index: int, key: str) -> str:
        """Name the file and the line of the engine at `index`, or of that engine's `key`, for a message."""
        engine = self.table["engines"][index]
        starts = [number for number, line in enumerate(self._lines) if _ENGINE_HEADER.match(line)]
        if index < len(starts):
            return self.place_of_key(key, starts[index]) if key else self._place(starts[index])
        mention = engine.get("name", engine.get("program")) if isinstance(engine, dict) else engine
        line = self._find(re.compile(f"""["']{re.escape(values.written(mention))}["']"""), 0)
        return self.place_of_key("engines") if line is None else self._place(line)

    def _find(self, pattern: re.Pattern[str], start: int) -> int | None:
        for index, line in enumerate(self._lines[start:], start):
            if not line.lstrip().startswith("#") and pattern.search(line):
                return index
        return None

    def _place(self, index: int | None) -> str:
        return str(self._path) if index is None else f"{self._path}, line {index + 1}"

    def _parse(self, text: str) -> dict[str, Any]:
        # tomllib takes time and memory that grow with the square of a key's parts.
        for index, line in enumerate(self._lines):
            if line.count(".") > _MOST_DOTS_IN_A_LINE:
                raise InputError(
                    f"{self._place(index)}: too long; a line may hold {_MOST_DOTS_IN_A_LINE} dots."
                )
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            cause, _, where = str(error).rpartition(" (at ")
            number = re.match(r"line (\d+)", where)
            index = int(number[1]) - 1 if number else len(text.rstrip().split("\n")) - 1
            line = self._lines[index].strip()
            raise InputError(
                f"{self._place(index)}: not valid TOML: {cause}, in {quoted(mask_secrets(line))}."
                f"{_advice(line, cause)}"
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{self._path}: a value is nested too deeply or has too many digits.") from None

    def _with_plain_keys(self, table: dict[str, Any]) -> dict[str, Any]:
        plain = {}
        for written, value in table.items():
            if (key := written.lower().replace("-", "_")) in plain:
                raise InputError(f"{self.place_of_key(key)}: the key {quoted(key)} is given twice.")
            plain[key] = value
        return plain


def _advice(line: str, cause: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return " Use straight quotes, not curly ones."
    if "\u00a0" in line:
        return " Use plain spaces, not no-break ones."
    if "\\" in line:
        return " Put text that holds a backslash in single quotes."
    if "=" in line and '"' not in line and "overwrite" not in cause:
        return ' Text needs quotes, as in tc = "10+0.1".'
    return ""
