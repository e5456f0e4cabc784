"""The protocol for bots that are a function or a class.

`arena.sdk.adapting` hosts such a bot, and speaks UGI for it.
"""

import ast
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError, unknown
from arena.files import head_of, read_text
from arena.games import Game
from arena.model import Engine, Limit
from arena.model.problem import Advice
from arena.protocols.base import LARGEST_READ_BYTES, Code
from arena.protocols.ugi import Ugi

LARGEST_ADAPTER = 1 << 20
"""The most bytes that an adapter's file may have."""
_FOLDER = Path(__file__).parent.parent / "sdk" / "adapters"


class Adapter(NamedTuple):
    """The Python source that says how to call one kind of bot, under its bundled name or its path."""

    name: str
    code: str

    def constant(self, name: str) -> str:
        """Return the string that the adapter assigns to `name` at its top level, or "".

        The adapter is not run.
        """
        for statement in ast.parse(self.code).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=target)], value=ast.Constant(value=str(text))) if (
                    target == name
                ):
                    return text
        return ""


@cache
def bundled_adapters() -> dict[str, Adapter]:
    return {
        path.stem: Adapter(path.stem, path.read_text("utf-8")) for path in sorted(_FOLDER.glob("[a-z]*.py"))
    }


@cache
def _signs() -> dict[str, re.Pattern[bytes]]:
    return {
        name: re.compile(each.constant("SIGNS").encode(), re.MULTILINE)
        for name, each in bundled_adapters().items()
    }


def adapters_for(main: str) -> list[str]:
    """Return the names of the bundled adapters whose signs occur in the Python file at `main`."""
    source = head_of(main, LARGEST_READ_BYTES) if main.lower().endswith(".py") else b""
    return [name for name, signs in _signs().items() if signs.search(source)] if source else []


def usual_files() -> set[str]:
    """Return the file names that the bundled adapters expect a bot to have, as each one's `FILE` gives it."""
    return {adapter.constant("FILE") for adapter in bundled_adapters().values()}


def load_adapter(name: str) -> Adapter:
    """Return the adapter with this bundled name or absolute path.

    Raise `InputError` if it is missing or invalid.
    """
    if not os.path.isabs(name):
        if name not in bundled_adapters():
            raise InputError(f"{unknown('adapter', name, bundled_adapters())} Or give a .py file.")
        return bundled_adapters()[name]
    code = read_text(name, LARGEST_ADAPTER)
    try:
        names = [getattr(statement, "name", "") for statement in ast.parse(code).body]
    except (SyntaxError, ValueError) as error:
        raise InputError(f"the adapter {name} is not valid Python: {error}.") from None
    if "choose" not in names:
        raise InputError(f"the adapter {name} must define choose(bot, state, turn).")
    return Adapter(name, code)


class Adapted(Ugi):
    title = "course"
    answers = "Its adapter must return a column, from 0, that is not full."
    launcher_flags = ("--adapter",)
    setting_keys = ("function",)
    platform_limit = Limit()
    told_the_time = False
    takes_any_limit = True

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return bool(code.python_files and adapters_for(code.python_files[0]))

    @classmethod
    def question(cls) -> None:
        return None

    @classmethod
    def other_settings(cls, engine: Engine, game: Game) -> Iterable[dict[str, str]]:
        return ()

    @classmethod
    def hints(cls, engine: Engine, end: str, stderr: str) -> list[str | Advice]:
        if end == "illegal" or (end == "crash" and "adapter.py" in "".join(stderr.strip().splitlines()[-4:])):
            if os.path.isabs(engine.recipe.adapter):
                return [
                    Advice(
                        f"If it is to be called otherwise, mend {os.path.basename(engine.recipe.adapter)}."
                    )
                ]
            return [
                Advice("If it is to be called otherwise, `arena adapt` writes an adapter for you to edit.")
            ]
        return []

    def board_as_given(self) -> list[str]:
        """Return the lines that show the board as the adapter handed it to the bot.

        There are none unless the option `ShowBoard` was on.
        """
        lines = self.channel.transcript()
        return [
            line.removeprefix("< info string board")
            for line in lines
            if line.startswith("< info string board")
        ]
