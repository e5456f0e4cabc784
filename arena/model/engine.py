"""These values describe an engine, how its command is made, and the limit that it plays under."""

import os
from hashlib import sha256
from typing import Literal

from msgspec import Struct, json, structs

from arena.files import is_within
from arena.model.roles import Player, Role
from arena.model.secrets import concealed, revealed, without_reference_names

PYTHON = "{python}"
"""This word stands in a command for the Python that runs the arena, which may differ on resuming."""
NOT_ADMITTED = -1
"""The id of an engine that has not been admitted to a run."""


class Limit(Struct, frozen=True, omit_defaults=True):
    """A limit says how much time or search one move may take.

    Times are in milliseconds, and 0 means not set. A move may take `movetime` plus what is left of `bank`.
    Users set one kind of limit at a time, but other platforms' clocks combine them.
    """

    bank: int = 0
    """The milliseconds on the engine's clock at the start of a game."""
    increment: int = 0
    """The milliseconds that are added to the bank for each move."""
    movetime: int = 0
    depth: int = 0
    nodes: int = 0
    first_movetime: int = 0
    """The milliseconds that replace `movetime` for the engine's first move of a game."""
    bank_cap: int = 0
    """The most milliseconds that the bank may grow to."""

    @property
    def timed(self) -> bool:
        return bool(self.bank or self.movetime)

    @property
    def kind(self) -> str:
        return "time" if self.timed else "depth" if self.depth else "nodes"

    def __str__(self) -> str:
        if not (self.timed or self.depth or self.nodes):
            return "none"
        if not self.timed:
            return f"depth={self.depth}" if self.depth else f"nodes={self.nodes}"
        parts = []
        if self.movetime:
            parts.append(f"movetime={self.movetime}")
        if self.first_movetime:
            parts.append(f"first={self.first_movetime}")
        if self.bank:
            parts.append(f"tc={self.bank / 1000:g}+{self.increment / 1000:g}")
        return ",".join(parts)


class Reading(Struct, frozen=True, omit_defaults=True):
    """A reading records how the arena settled the way that a function, class or network sees the board."""

    basis: Literal["proven", "documented", "classmates", "given"]
    """Why this reading is used.

    It was `proven` on positions with one right answer; or the bot is too weak to tell, and has its
    `documented` shape or that of its `classmates`; or the user has `given` it.
    """
    remark: str = ""
    """What the user should be told of it, in words that follow the bot's name. It may be empty."""
    options: dict[str, str] = {}
    """The options that the arena set for the engine to make it see the board in this way."""
    score: str = ""
    """How many of the test positions a function or class answered rightly, in words."""
    is_proven: bool = False
    """Whether that score proves the reading, which it may do even for one that the user has given."""
    call: str = ""
    """The signature of the call that moves, or the name of its documented shape.

    Classmates' calls match by it.
    """
    board: str = ""
    """The board that the search found for this call, in words, or empty if it has its documented one."""
    answer: str = ""
    """The expression that the search found for reading a column from this call's result."""


class Recipe(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A recipe holds what a bot's command is made from, so that it can be made again on any machine."""

    words: tuple[str, ...] = ()
    """The bot's main file or executable, followed by the arguments of its command."""
    arguments: tuple[str, ...] = ()
    """Further arguments from a TOML file, which follow `words`."""
    language: str = ""
    """The language of the main file, or empty if `words` is a command that runs as it stands."""
    home: str = ""
    """The folder that holds this bot and nothing else, or empty for a bot that is one file or a command."""
    python: str = ""
    """The Python interpreter that was chosen for this bot, or empty for the arena's own."""
    environment: dict[str, str] = {}
    """The environment variables that the user set for this bot."""
    secrets: dict[str, str] = {}
    """The references to secrets that the bot's options, variables and arguments use.

    Each maps to a hash of its value if that value is part of the bot's version, and otherwise to "".
    """
    adapter: str = ""
    """The name or path of the adapter that calls the bot, or empty if it has none or the search wrote it."""
    adapter_code: str = ""
    """The source code of that adapter."""
    reading: Reading | None = None
    """How the bot's view of the board was settled, or None if its protocol leaves no doubt of that."""
    requirements: tuple[str, ...] = ()
    """The Python packages that are installed for the bot, as lines of a requirements file."""
    snapshot: str = ""
    """The hash of the copy of its files that the bot plays from, or empty if it runs from the original files.
    """
    root: str = ""
    """The folder of the snapshot on this machine, into which the recipe's other paths lead."""
    origin: str = ""
    """The folder that the snapshot was copied from, or empty if the snapshot was unpacked or put together."""
    shown: tuple[str, ...] = ()
    """The paths outside the snapshot that the host named, which the bot may read in a sandbox."""
    prompt: str = ""
    """The file that a language model's prompt was read from. Its text is in `environment`."""

    def original(self, path: str) -> str:
        """Return the path from which a file of the snapshot was copied, or `path` itself if there is none."""
        inside = self.origin and is_within(path, self.root)
        return (
            os.path.normpath(os.path.join(self.origin, os.path.relpath(path, self.root))) if inside else path
        )


class Engine(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An engine holds everything that is needed to start a bot and talk to it, with absolute paths."""

    id: int = NOT_ADMITTED
    """The number that jobs and stored games know the engine by. It is unique in its run and never changes."""
    role: Role = Player()
    name: str
    """The name shown to readers. It may change, and another entrant may later take it."""
    program: str
    """The program as an ENGINE argument would give it: a bundled name, an absolute path or a command."""
    protocol: str
    detected: str = ""
    """How the protocol was detected, `source` or `probe`, or empty if the user gave it."""
    command: tuple[str, ...]
    folder: str = ""
    """The engine's working directory, or empty for the arena's own."""
    environment: dict[str, str] = {}
    limit: Limit
    options: dict[str, str] = {}
    """The options that the engine itself declares, with the values that the user gave them."""
    settings: dict[str, str] = {}
    """The settings for how the arena talks to the engine: `notation`, `fen`, `sync`, `plays`, `function`."""
    bundled: bool = False
    """Whether this is one of the engines that come with the arena."""
    files: tuple[str, ...] = ()
    """The paths of the engine's sources and executables, with the main one first."""
    fingerprint: str = ""
    """A hash of the contents of `files` and of the command's arguments, taken when the engine was entered."""
    contents: str = ""
    """A hash of every file of a submission, or empty for a bot that its user entered from their own folder.
    """
    visible: tuple[str, ...] = ()
    """The paths that the engine may read in a sandbox, besides the system and the arena's packages."""
    recipe: Recipe = Recipe()
    data: dict[str, str] | None = None
    """The size and hash of each weights or data file, by path from `folder`, or None if none were recorded.
    """
    written: tuple[str, ...] = ()
    """The files that the engine was seen to write, which are no part of its version."""
    play_version: int = 1
    """A number that rises whenever a release changes how this bundled engine plays.

    It is 1 for other engines.
    """
    person: str = ""
    """Whose submission this is: the key of the work, or in a contest its owner.

    It is empty for other engines. A later submission with the same `person` replaces this one.
    """
    seed_name: str = ""
    """The name that goes into the seeds of the engine's games, or empty to use `name`.

    It keeps the games the same when the engine is renamed, and lets several engines share their seeds.
    """
    ignores: tuple[str, ...] = ()
    """The kinds of limit (`time`, `depth`, `nodes`) that make no difference to how the engine plays."""
    tokens: int = 0
    """How many tokens the engine may spend in the run, or 0 for any number. It is no part of the version."""
    secrets: dict[str, str] = {}
    """The value of each secret that the recipe refers to.

    The values are sent to workers, and never stored.
    """

    @property
    def version(self) -> str:
        """A hash of everything that decides how the engine plays, which does not depend on where its files
        are.
        """
        limit = Limit() if self.limit.kind in self.ignores else self.limit
        options = self.options
        if self.recipe.language == "onnx":  # With no search, a network plays as it did before there was one.
            options = {
                key: text for key, text in options.items() if f"{key}={text}".lower() != "search=false"
            }
        identity = [self.fingerprint or self.program, options, self.settings, limit]
        # Each part is left out while it has its default, so that stored runs keep their versions.
        identity += [self.recipe.environment] if self.recipe.environment else []
        identity += [[self.data[path] for path in sorted(self.data)]] if self.data else []
        identity += [self.play_version] if self.play_version > 1 else []
        identity += [self.contents] if self.contents else []
        identity += sorted(filter(None, self.recipe.secrets.values()))
        text = without_reference_names(json.encode(identity, order="sorted").decode())
        return sha256(text.encode()).hexdigest()[:12]

    def with_secrets_revealed(self) -> "Engine":
        """Return the engine with the real values of its secrets in its command, variables and options."""

        def of(table: dict[str, str]) -> dict[str, str]:
            return {name: revealed(text, self.secrets) for name, text in table.items()}

        if not self.secrets:
            return self
        command = tuple(revealed(word, self.secrets) for word in self.command)
        return structs.replace(
            self, command=command, environment=of(self.environment), options=of(self.options)
        )

    def conceal(self, text: str) -> str:
        """Return text that the engine was sent or wrote with its secrets hidden, so it is safe to keep."""
        return concealed(text, self.secrets)

    def version_ignoring(self, kinds: tuple[str, ...]) -> str:
        """Return the version that the engine would have if it ignored these kinds of limit."""
        return structs.replace(self, ignores=kinds).version
