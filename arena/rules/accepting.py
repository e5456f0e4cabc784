"""This module is the one way by which the path of a game's file comes to be run.

Only what the user has typed may come here. A spec that was read from a run or from a file of results goes to
`load_game`, which takes no path.
"""

import os
from functools import cache
from pathlib import Path

from arena.errors import InputError
from arena.files import cache_entry, write_whole
from arena.games import Game, load_game
from arena.games.faults import RulesError
from arena.games.files import VERSIONED_NAME, RulesFile, file_and_options, read_rules, rules_in
from arena.games.openspiel_specs import in_installed_release
from arena.games.specs import KEPT_IN, game_from
from arena.games.watch import stop_stuck_calls
from arena.rules.checking import QUICK, steps_of
from arena.text import printable


def load_typed(spec: str) -> Game:
    """Return the game that the user has typed, which may be a file. Its rules are not checked.

    Raises `InputError` for a bad spec, and `RulesError` if the file's code fails.
    """
    if not (named := file_and_options(spec)):
        return load_game(in_installed_release(spec))
    file = read_rules(named[0])
    stop_stuck_calls()
    game = game_from(file, named[1])
    remember(file)
    return game


def accept(spec: str | os.PathLike[str]) -> Game:
    """Return the game that the user has typed, once its rules have passed the quick check.

    Raises `InputError` if they do not.
    """
    try:
        game = load_typed(os.fspath(spec))
        if game.file:
            _check_quickly(game)
    except RulesError as error:
        raise InputError(str(error)) from None
    return game


@cache
def _check_quickly(game: Game) -> None:
    for _, step in steps_of(game, QUICK):
        step()


def remember(file: RulesFile) -> str:
    """Put a game's file in the user's cache, where `load_game` finds it by its hash. Return the folder."""
    folder = cache_entry(KEPT_IN, file.version)
    folder.mkdir(exist_ok=True)
    if rules_in(str(folder), file.version) != file:
        write_whole(folder / file.name, file.encoded())
    return str(folder)


def keep_rules(game: Game, run: Path) -> None:
    """Copy the game's file, if it has one, into the run's folder. Nothing is ever loaded from that copy."""
    if game.file:
        (folder := run / KEPT_IN / game.version).mkdir(parents=True, exist_ok=True)
        write_whole(folder / game.file.name, game.file.encoded())


def spec_beside_run(game: Game) -> str:
    """Return the spec by which a file in a run's folder names the game, through the run's copy of it."""
    _, colon, options = game.spec.partition(":")
    return os.path.join(KEPT_IN, game.version, game.file.name) + colon + options if game.file else game.spec


def supply_rules(typed: str, stored: str) -> None:
    """Take the user's word that the file in `typed` may be run as the rules of the `stored` spec.

    Raises `InputError`, and runs nothing, if it holds other rules.
    """
    named, wanted = file_and_options(typed), VERSIONED_NAME.match(stored)
    if not (named and wanted):
        if named or load_game(typed).spec != stored:
            need = "It needs the rules' file" if wanted else "It needs no --game"
            raise InputError(f"this run plays {printable(stored)}, and not {printable(typed)}. {need}.")
        return
    file = read_rules(named[0])
    if file.version != wanted[2]:
        raise InputError(
            f"{printable(named[0])} is not the version of the rules that this run plays: its hash is "
            f"{file.version}, and theirs is {wanted[2]}. The run keeps theirs in {KEPT_IN}/{wanted[2]}."
        )
    if named[1] and load_typed(typed).spec != stored:
        raise InputError(f"this run plays {printable(stored)}, which has other options. Give the file alone.")
    remember(file)
