"""This module joins the runs and files that a user names into one set of results, keeping versions apart."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.errors import InputError
from arena.model.tournament import MOST_ENGINES
from arena.stats.games import NO_OPENING, UNKNOWN, Games
from arena.store.imports.loading import load_file
from arena.store.migration.entrants import equal_versions
from arena.store.reader import require_games
from arena.store.results import Results, load_results
from arena.store.schema import DATABASE
from arena.text import listed, printable, quoted

_SHORT_VERSION = 6
_SUSPICIOUS_COPY = 10
"""Sources are not called copies on fewer games than this, since so few can end alike by chance."""


class _Identity(NamedTuple):
    name: str
    version: str


def _place(part: Results) -> str:
    return printable(str(part.sources[0].path))


def _common_game(parts: Sequence[Results], notes: list[str]) -> str:
    played = [part for part in parts if len(part.games)] or parts[:1]
    named = [part for part in played if part.game]
    for part in named[1:]:
        if part.game != named[0].game:
            raise InputError(
                f"{_place(named[0])} holds games of {quoted(named[0].game)} and {_place(part)} of "
                f"{quoted(part.game)}. Ratings in different games cannot be joined: rate them separately."
            )
    for part in played[1:]:
        if part.games.seats != played[0].games.seats:
            raise InputError(
                f"{_place(played[0])} holds games of {played[0].games.seats} seats and {_place(part)} of "
                f"{part.games.seats}. Rate them separately."
            )
    if named and (unnamed := [_place(part) for part in played if not part.game]):
        notes.append(f"No game is named in {listed(unnamed)}; it is taken to be {quoted(named[0].game)}.")
    return named[0].game if named else ""


def _fold_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _have_met(parts: Sequence[Results], spellings: Sequence[str]) -> bool:
    for part in parts:
        among = np.array([name in spellings for name in part.names], dtype=bool)
        if (among[part.games.players].sum(axis=1) > 1).any():
            return True
    return False


def _respellings(parts: Sequence[Results], notes: list[str]) -> dict[str, str]:
    """Map each name that was also typed with other capitals, spaces or a full stop to its usual spelling."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    exact = set()
    for part in parts:
        played = np.bincount(part.games.players.ravel(), minlength=len(part.names))
        for name, version, count in zip(part.names, part.versions, played.tolist(), strict=True):
            uses[_fold_name(name)][name] += count
            if version:
                exact.add(name)
    usual: dict[str, str] = {}
    for counts in uses.values():
        spellings = sorted(counts, key=lambda name: (name not in exact, -counts[name]))
        if len(spellings) > 1 and spellings[1] not in exact and not _have_met(parts, spellings):
            usual |= dict.fromkeys(spellings, spellings[0])
            notes.append(f"{listed([quoted(name) for name in spellings])} are taken to be one engine.")
    return usual


def _identities(parts: Sequence[Results], notes: list[str]) -> list[list[_Identity]]:
    """Return, for each part, the name and version that identify each of its engines."""
    usual = _respellings(parts, notes)
    same = equal_versions(part.tournament for part in parts if part.tournament and len(parts) > 1)
    known: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        for name, version in zip(part.names, part.versions, strict=True):
            if version:
                known[name].add(same.get(version, version))
    assumed: dict[str, None] = {}

    def identify(spelling: str, version: str) -> _Identity:
        name = usual.get(spelling, spelling)
        if not version and len(known[name]) == 1:
            assumed[name] = None
            [version] = known[name]
        return _Identity(name, same.get(version, version))

    identities = [list(map(identify, part.names, part.versions)) for part in parts]
    if assumed:
        notes.append(
            f"Some games give no version for {listed(list(assumed))}; each name is taken to be one engine."
        )
    return identities


def _distinct_names(engines: Sequence[_Identity], notes: list[str]) -> tuple[str, ...]:
    namesakes: dict[str, list[_Identity]] = defaultdict(list)
    for engine in engines:
        namesakes[engine.name].append(engine)
    taken, names = set(namesakes), {}
    for name, versions in namesakes.items():
        if len(versions) == 1:
            continue
        for engine in versions:
            label = f"{name}@{engine.version[:_SHORT_VERSION] or 'unknown'}"
            if label in taken:
                label = f"{name}@{engine.version}"
            while label in taken:
                label += "'"
            taken.add(label)
            names[engine] = label
        notes.append(
            f"{listed([name])} played as {len(versions)} versions, which differ in program, data, options or "
            f"limit. They are rated apart, as {listed([names[engine] for engine in versions])}."
        )
    return tuple(names.get(engine, engine.name) for engine in engines)


def _refuse_copies(parts: Sequence[Results], games: Sequence[Games]) -> None:
    """Raise `InputError` if one source holds all the games of another, as a run does those of its export."""
    by_size = sorted(zip(parts, games, strict=True), key=lambda source: len(source[1]))
    for (small, few), (large, many) in combinations(by_size, 2):
        if len(few) < _SUSPICIOUS_COPY or not all(
            np.array_equal(getattr(few, column), getattr(many, column)[: len(few)])
            for column in ("players", "scores", "moves")
        ):
            continue
        if (few.moves != UNKNOWN).any():
            raise InputError(
                f"the games of {_place(small)} are in {_place(large)} too, move for move, and would be "
                "counted twice. Give only one of the two."
            )
        # With no moves to go by, a longer list may well begin alike by chance.
        if len(few) == len(many):
            raise InputError(
                f"{_place(small)} and {_place(large)} have the same results in the same order, which would "
                "be counted twice. Give only one or, if the games do differ, put them all in one file."
            )


def _join_games(parts: Sequence[Games]) -> Games:
    if len(parts) == 1:
        return parts[0]
    return Games(
        *(np.concatenate([getattr(each, column.name) for each in parts]) for column in fields(Games))
    )


def merge_results(parts: Sequence[Results]) -> Results:
    """Join results that each have one source. Engines are matched by name and version, openings by moves."""
    notes = [note for part in parts for note in part.notes]
    game = _common_game(parts, notes)
    engines: dict[_Identity, int] = {}
    limits: dict[int, str] = {}
    openings: dict[str, int] = {}
    games, sources, start = [], [], 0
    seats = max(parts, key=lambda part: len(part.games)).games.seats
    for part, identities in zip(parts, _identities(parts, notes), strict=True):
        engine = [engines.setdefault(identity, len(engines)) for identity in identities]
        limits |= {index: limit for index, limit in zip(engine, part.limits, strict=True) if limit}
        # The last place serves the index NO_OPENING, which is -1.
        opening = [*(openings.setdefault(moves, len(openings)) for moves in part.openings), NO_OPENING]
        games.append(
            replace(
                part.games,
                players=np.array(engine, np.int64)[part.games.players].reshape(-1, seats),
                scores=part.games.scores.reshape(-1, seats),
                opening=np.array(opening, np.int64)[part.games.opening],
            )
        )
        sources.append(
            replace(part.sources[0], rows=range(start, start + len(part.games)), engines=tuple(engine))
        )
        start += len(part.games)
    if len(engines) > MOST_ENGINES:
        raise InputError(f"the sources have more than the {MOST_ENGINES:,} engines that can be rated.")
    _refuse_copies(parts, games)
    names = _distinct_names(list(engines), notes)
    return Results(
        game=game,
        names=names,
        versions=tuple(identity.version for identity in engines),
        limits=tuple(limits.get(index, "") for index in range(len(engines))),
        games=_join_games(games),
        ids=np.concatenate([part.ids for part in parts]),
        ends=np.concatenate([part.ends for part in parts]),
        openings=tuple(openings),
        sources=tuple(sources),
        notes=tuple(notes),
    )


def _load(path: Path) -> Results:
    if path.is_dir():
        results = load_results(path)
        assert results.tournament
        require_games(results.tournament, path)
        return results
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder.")
    return load_file(path)


def load_sources(paths: Sequence[Path]) -> Results:
    """Load run folders and PGN, CSV or JSONL files as one set of results."""
    paths = [path.parent if path.name == DATABASE and path.is_file() else path for path in paths]
    seen = set()
    for path in paths:
        if (real := os.path.realpath(path)) in seen:
            raise InputError(f"{path} is given twice, which would count its games twice.")
        seen.add(real)
    return merge_results([_load(path) for path in paths])
