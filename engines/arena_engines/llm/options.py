"""The options of the `llm` engine, and the part of a request that they make."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from arena.games.options import Option
from arena.sdk import Real, Spin

_SETTINGS = ("model", "temperature", "max_tokens", "reasoning_effort")
_NOT_EXTRA = ("model", "messages", "stream", "n")


class _Unset(Option):
    """An option whose value is "" until it is given, so that the service's own default holds."""

    default = ""

    def __init__(self, read: Callable[[str], Any], valid: str) -> None:
        self._read, self.valid = read, valid

    def read(self, text: str) -> Any:
        return "" if text in ("", "<empty>") else self._read(text)


def _extra(text: str) -> dict[str, Any]:
    fields = json.loads(text)
    json.dumps(fields, allow_nan=False)
    if not isinstance(fields, dict) or fields.keys() & _NOT_EXTRA:
        raise ValueError(text)
    return fields


OPTIONS = {
    "model": "",
    "url": "",
    "tries": Spin(3, 1, 20),
    "temperature": _Unset(Real(0, 0).read, "a number that is 0 or more"),
    "max_tokens": _Unset(Spin(1, 1, 10**9).read, "a whole number that is 1 or more"),
    "reasoning_effort": "",
    "extra": _Unset(_extra, "a JSON object without model, messages, stream or n"),
}


def settings_in(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that go with every request, which are only those that were given."""
    return {name: options[name] for name in _SETTINGS if options[name] != ""} | dict(options["extra"])
