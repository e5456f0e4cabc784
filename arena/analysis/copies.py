"""Which bots are the same, by their files or by their play."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from arena.analysis.marks import Mark
from arena.games import Game, load_game
from arena.games.sequences import movers
from arena.model import Engine, Record, Tournament
from arena.stats.bars import FIRST_LOOK
from arena.store.records import games_at
from arena.store.results import Results
from arena.text import printable

_FEWEST_SHARED = 30
_CAVEAT = "These are facts about files and moves. Shared starter code or a common method can explain them."
_Answers = dict[tuple[str, ...], str]


def copies_text(run: Tournament, marks: Sequence[Mark], results: Results) -> str:
    """What the teacher is told of the bots that were marked."""
    bots = {mark.engine: run.engines[mark.engine] for mark in marks if mark.engine is not None}
    counted = [game for mark in marks for bar in mark.bars for game in bar.ids]
    shared = games_at(
        results, ((results.games.round <= FIRST_LOOK) & np.isin(results.ids, counted)).nonzero()[0]
    )
    found = [*copies(bots, load_game(run.conditions.game), (played.record for played in shared))]
    lines = [*map(printable, found), _CAVEAT] if found else ["No two bots have the same files or moves."]
    return "\n".join(lines) + "\n"


def copies(engines: Mapping[int, Engine], game: Game, records: Iterable[Record]) -> Iterator[str]:
    """A sentence for each group among `engines`, which go by index."""
    by_files = defaultdict(list)
    for index, engine in engines.items():
        by_files[engine.fingerprint or engine.name, *sorted((engine.data or {}).values())].append(index)
    identical = [group for group in by_files.values() if len(group) > 1]
    for group in identical:
        yield f"These have identical files: {'; '.join(engines[index].name for index in group)}."
    answers = _steady_answers(engines, game, records)
    groups: list[list[int]] = []
    for index, own in answers.items():
        if like := next((group for group in groups if _agree(own, answers[group[0]])), None):
            like.append(index)
        else:
            groups.append([index])
    for group in groups:
        if len(group) > 1 and not any(set(group) <= set(same) for same in identical):
            shared = len(set.intersection(*(set(answers[index]) for index in group)))
            names = "; ".join(engines[index].name for index in group)
            yield f"These gave the same move in all {shared:,} positions that they shared: {names}."


def _steady_answers(
    engines: Mapping[int, Engine], game: Game, records: Iterable[Record]
) -> dict[int, _Answers]:
    """The moves of those that never answered one position in two ways."""
    answers: dict[int, _Answers] = {index: {} for index in engines}
    for record in records:
        for ply, seat in enumerate(movers(game, record.moves)):
            index, move = record.job.players[seat - 1], record.moves[ply]
            is_its_own = ply >= len(record.job.opening) and index in answers
            if is_its_own and answers[index].setdefault(tuple(record.moves[:ply]), move) != move:
                del answers[index]
    return answers


def _agree(one: _Answers, other: _Answers) -> bool:
    return all(other.get(position, move) == move for position, move in one.items()) and (
        len(one.keys() & other.keys()) >= _FEWEST_SHARED
    )
