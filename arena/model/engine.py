"""An entrant, and the limit that it plays under."""

import os
from hashlib import sha256

from msgspec import Struct, json, structs

from arena.files import is_within
from arena.model.roles import Player, Role
from arena.model.secrets import concealed, revealed, without_reference_names

PYTHON = "{python}"
"""Stands in a command for the Python that runs the arena, which may differ on resuming."""
NOT_ADMITTED = -1
"""The id of an engine that is in no run."""


class Limit(Struct, frozen=True, omit_defaults=True):
    """What one move may cost. Times are in milliseconds, and 0 means not set.

    A move may take `movetime` plus what is left of `bank`. Users set one kind at a time; other
    platforms' clocks combine them.
    """

    bank: int = 0
    increment: int = 0
    movetime: int = 0
    depth: int = 0
    nodes: int = 0
    first_movetime: int = 0
    """Replaces `movetime` for the engine's first move of a game."""
    bank_cap: int = 0
    """The bank never grows past this."""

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


class Recipe(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What a bot's command is made from, so that it can be made again, here or on another machine."""

    words: tuple[str, ...] = ()
    """Its main file or executable, then the arguments."""
    arguments: tuple[str, ...] = ()
    """More of them, from a TOML file."""
    language: str = ""
    """Of the main file; empty if the words are a command as they stand."""
    home: str = ""
    """The folder that is all its own; empty for a bot that is one file or a command."""
    python: str = ""
    """Its own Python, if it has one."""
    environment: dict[str, str] = {}
    """The variables that the user set."""
    secrets: dict[str, str] = {}
    """The references that its options, variables and arguments use, each with what it adds to the version."""
    adapter: str = ""
    """The name or path of the adapter that calls it."""
    adapter_code: str = ""
    requirements: tuple[str, ...] = ()
    """The packages that are installed for it."""
    snapshot: str = ""
    """The hash of the copy of its files that it plays from; empty if it runs where it lies."""
    root: str = ""
    """The folder of that copy, to which its other paths lead."""
    origin: str = ""
    """The folder that was copied; empty if the copy was unpacked or put together."""
    shown: tuple[str, ...] = ()
    """What the organiser named outside the copy, which it may read in a sandbox."""

    def original(self, path: str) -> str:
        """Where a file of the copy came from."""
        inside = self.origin and is_within(path, self.root)
        return (
            os.path.normpath(os.path.join(self.origin, os.path.relpath(path, self.root))) if inside else path
        )


class Engine(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Everything needed to start an entrant and talk to it, with absolute paths."""

    id: int = NOT_ADMITTED
    """The id is unique in its run and never changes. Jobs and stored games refer to it."""
    role: Role = Player()
    name: str
    """What readers call it. It may change, and another entrant may later take it."""
    program: str
    """As an ENGINE argument would give it: a bundled name, an absolute path or a command."""
    protocol: str
    detected: str = ""
    """How the protocol was found: `source` or `probe`. Empty if it was given."""
    command: tuple[str, ...]
    folder: str = ""
    """The working directory; empty for the arena's own."""
    environment: dict[str, str] = {}
    limit: Limit
    options: dict[str, str] = {}
    """The engine's own options."""
    settings: dict[str, str] = {}
    """How the arena talks to it: `notation`, `fen`, `sync`, `plays`, `function`."""
    bundled: bool = False
    files: tuple[str, ...] = ()
    """Its sources and executables, the main one first."""
    fingerprint: str = ""
    """A hash of the contents of `files` when it was entered."""
    contents: str = ""
    """The hash of every file of a submission. Empty for a bot that its user entered where it lies."""
    visible: tuple[str, ...] = ()
    """The files and folders that it may read in a sandbox, beyond the system's and the arena's packages."""
    recipe: Recipe = Recipe()
    data: dict[str, str] | None = None
    """By path from `folder`, the size and hash of its weights and other data. None if not recorded."""
    written: tuple[str, ...] = ()
    """The files that it was seen to write, which are no part of its version."""
    play_version: int = 1
    """Of a bundled engine: which way of playing it had."""
    person: str = ""
    """A submission has the key of its work here, or in a contest its owner. The next one replaces it."""
    seed_name: str = ""
    """Stands for its name in the seeds of its games, so that they outlast a new name or are shared."""
    ignores: tuple[str, ...] = ()
    """The kinds of limit that it takes no notice of."""
    secrets: dict[str, str] = {}
    """The value of each of the recipe's references. They are sent to workers, and never stored."""

    @property
    def version(self) -> str:
        """A hash of all that decides how it plays, which does not depend on where the files are."""
        limit = Limit() if self.limit.kind in self.ignores else self.limit
        identity = [self.fingerprint or self.program, self.options, self.settings, limit]
        # Each part is left out while it has its default, so that stored runs keep their versions.
        identity += [self.recipe.environment] if self.recipe.environment else []
        identity += [[self.data[path] for path in sorted(self.data)]] if self.data else []
        identity += [self.play_version] if self.play_version > 1 else []
        identity += [self.contents] if self.contents else []
        identity += sorted(filter(None, self.recipe.secrets.values()))
        text = without_reference_names(json.encode(identity, order="sorted").decode())
        return sha256(text.encode()).hexdigest()[:12]

    def with_secrets_revealed(self) -> "Engine":
        """The engine as its own process is to know it."""

        def of(table: dict[str, str]) -> dict[str, str]:
            return {name: revealed(text, self.secrets) for name, text in table.items()}

        if not self.secrets:
            return self
        command = tuple(revealed(word, self.secrets) for word in self.command)
        return structs.replace(
            self, command=command, environment=of(self.environment), options=of(self.options)
        )

    def conceal(self, text: str) -> str:
        """Make text that the engine was sent, or wrote, safe to keep and to show."""
        return concealed(text, self.secrets)

    def version_ignoring(self, kinds: tuple[str, ...]) -> str:
        return structs.replace(self, ignores=kinds).version
