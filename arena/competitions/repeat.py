"""This module writes the TOML file and the shell commands that play a run, or one of its moves, again."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomli_w
from msgspec import structs

from arena.bots import KEPT_IN, argument_of, as_one_argument, entry_of
from arena.competitions import competition_of, planner_of
from arena.games import load_game
from arena.model import Conditions, Engine, Tournament
from arena.model.kinds import TestedKind
from arena.rules.accepting import spec_beside_run
from arena.settings.entry import LAUNCH_KEYS, Entry, format_engine
from arena.settings.values import limit_values

_HEADING = "# To repeat this run: arena run -c tournament.toml\n"


def tournament_toml(tournament: Tournament) -> str:
    """Return the text of a file for `arena run -c` that repeats the run, with every default spelled out."""
    game = spec_beside_run(load_game(tournament.conditions.game))
    sections = [_HEADING + tomli_w.dumps(_options(tournament) | {"game": game})]
    for engine, entry in _entries(tournament):
        table = {"name": entry.name, "program": entry.program, "protocol": entry.protocol}
        table |= {"folder": engine.folder} if engine.folder and not engine.recipe.snapshot else {}
        table |= {key: value for key in LAUNCH_KEYS if (value := getattr(entry, key))}
        cap = {"tokens": entry.tokens} if entry.tokens else {}
        if _is_assembled(engine):
            table["program"] = f"{KEPT_IN}/{engine.recipe.snapshot}"
        # Written one by one, since short tables would otherwise be run together on long lines.
        section = "[[engines]]\n" + tomli_w.dumps(table | limit_values(entry.limit) | entry.settings | cap)
        if entry.arguments:
            section += tomli_w.dumps({"arguments": entry.arguments})
        if entry.environment:
            section += "[engines.environment]\n" + tomli_w.dumps(entry.environment)
        if entry.options:
            section += "[engines.options]\n" + tomli_w.dumps(entry.options)
        sections.append(section)
    return "\n".join(sections)


def repeat_command(tournament: Tournament) -> str:
    """Return the POSIX shell command that repeats the run, without the options that have their defaults."""
    if any(_needs_toml(engine, entry) for engine, entry in _entries(tournament)):
        return "arena run -c tournament.toml"
    command, given = competition_of(tournament.kind).command, _options(tournament)
    engines = [argument_of(engine, entry) for engine, entry in _entries(tournament)]
    if command in given:  # A command takes the setting of its own name after its first engine.
        engines.insert(1, str(given.pop(command)))
    return _in_its_folder(_command(command, engines, _flags(given, ("seed", "openings"))), tournament.engines)


def ask_command(tournament: Tournament, folder: Path, engine: Engine, moves: Sequence[str], seed: int) -> str:
    """Return the `arena ask` command that gives an engine of the run in `folder` the position after
    `moves`.
    """
    given = _options(tournament) | {"seed": seed}
    keys = ("game", *limit_values(tournament.limit), "seed", "sandbox")
    options = _flags({key: given[key] for key in keys}) + (
        ["--install"] if engine.recipe.requirements else []
    )
    entry = as_one_argument(engine, entry_of(engine, tournament))
    if _is_assembled(engine):  # Only the run has it as it was put together.
        entry = structs.replace(entry, program=str(folder.absolute() / KEPT_IN / engine.recipe.snapshot))
    return _in_its_folder(_command("ask", [argument_of(engine, entry), *moves], options), [engine])


def _flags(options: Mapping[str, object], always: Sequence[str] = ()) -> list[str]:
    """Write options as flags. One that has its default is left out, unless its key is in `always`."""
    usual = _options(Tournament(conditions=Conditions(), engines=(), games=0))
    words = []
    for key, value in options.items():
        if key in always or value != usual.get(key):
            flag = "--" + key.replace("_", "-")
            words += [flag] if value is True else [flag, str(value)]
    return words


def _command(verb: str, arguments: list[str], options: list[str]) -> str:
    dashed = any(argument.startswith("-") for argument in arguments)
    return shlex.join(["arena", verb, *([*options, "--", *arguments] if dashed else arguments + options)])


def _in_its_folder(command: str, engines: Sequence[Engine]) -> str:
    """Put `cd` before a command if an engine, such as `java Bot`, starts only in the folder where it
    was named.
    """
    for engine in engines:
        if (
            not engine.recipe.snapshot
            and engine.folder not in ("", engine.recipe.home)
            and not any(os.path.dirname(path) == engine.folder for path in engine.files)
        ):
            return f"cd {shlex.quote(engine.folder)} && {command}"
    return command


def _options(tournament: Tournament) -> dict[str, object]:
    conditions, kind = tournament.conditions, tournament.kind
    openings = tournament.openings
    if not (openings == "none" or openings.startswith("random:") or os.path.isabs(openings)):
        openings = "auto"
    return {
        "game": conditions.game,
        "games": tournament.games,
        **limit_values(tournament.limit),
        "openings": openings,
        "schedule": "roundrobin",
        **{key: getattr(conditions, key) for key in Conditions.__struct_fields__},
        **({"install": True} if any(engine.recipe.requirements for engine in tournament.engines) else {}),
        **({"allow_forfeits": True} if isinstance(kind, TestedKind) and kind.test.allow_forfeits else {}),
        **planner_of(tournament).own_settings(),
    }


def _entries(tournament: Tournament) -> list[tuple[Engine, Entry]]:
    entries = [(engine, entry_of(engine, tournament)) for engine in tournament.engines]
    return planner_of(tournament).undo_prepare(entries)


def _is_assembled(engine: Engine) -> bool:
    return bool(engine.recipe.snapshot and not engine.recipe.origin)


def _needs_toml(engine: Engine, entry: Entry) -> bool:
    """Whether only a TOML table can describe the engine, since an ENGINE argument would lose part of it."""
    # Without its name, a bot's folder would be read as a folder of bots.
    loses_name = bool(engine.recipe.home) and not format_engine(entry).startswith(f"{entry.name}=")
    return loses_name or _is_assembled(engine) or bool(entry.arguments or entry.environment)
