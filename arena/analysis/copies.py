"""Which bots are the same, by their files or by their play."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from arena.games import Game
from arena.games.sequences import movers
from arena.model import Engine, Record

_FEWEST_SHARED = 30
_Answers = dict[tuple[str, ...], str]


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
