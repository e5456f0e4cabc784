"""This module finds the students' bots that have the same files or play the same moves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from arena.competitions.marking.marks import Mark
from arena.competitions.marking.same_files import own_contents, same_files
from arena.games import Game, load_game
from arena.games.sequences import movers
from arena.model import Record, Tournament
from arena.model.people import label_of
from arena.stats.bars import FIRST_LOOK
from arena.store.records import games_at
from arena.store.results import Results
from arena.text import printable

_FEWEST_SHARED = 30
_CAVEAT = (
    "These are facts about files and moves, and a common source or method can explain them. Files count as "
    "identical whatever their names, line ends and trailing blanks. Of a notebook, only the code that "
    "plays is compared."
)
_Answers = dict[tuple[str, ...], str]
"""The move that one bot made in each position, by the moves that led to the position."""


def copies_text(run: Tournament, marks: Sequence[Mark], results: Results) -> str:
    """Write the text that tells the teacher which marked bots have the same files or the same moves."""
    labels = _labels(run, marks)
    # What plays for work in doubt may be a baseline that the whole class has.
    doubted = {mark.engine for mark in marks if mark.work and mark.work.doubt}
    unsure = [labels.pop(bot) for bot in list(labels) if bot in doubted]
    starter = str(run.for_entries.get("with_", ""))
    contents = own_contents({bot: run.engines[bot] for bot in labels}, results.sources[0].path, starter)
    counted = [game for mark in marks for bar in mark.bars for game in bar.ids]
    shared = games_at(
        results, ((results.games.round <= FIRST_LOOK) & np.isin(results.ids, counted)).nonzero()[0]
    )
    found = [*_copies(labels, contents, load_game(run.conditions.game), (played.record for played in shared))]
    lines = [*map(printable, found), _CAVEAT] if found else ["No two bots have the same files or moves."]
    if unsure:
        lines.append(printable(f"These are in doubt, and were not compared: {'; '.join(unsure)}."))
    return "\n".join(lines) + "\n"


def _labels(run: Tournament, marks: Sequence[Mark]) -> dict[int, str]:
    """Name the people who share each bot, by the bot's id. Namesakes are given with their ids."""
    namesakes, people = Counter(mark.name.casefold() for mark in marks), defaultdict(list)
    for mark in marks:
        if mark.engine is None:
            continue
        name = mark.name
        if namesakes[name.casefold()] > 1:
            name = label_of(name, mark.person.ids or {"entrant": run.engines[mark.engine].name})
        people[mark.engine].append(name)
    return {bot: " with ".join(names) for bot, names in people.items()}


def _copies(
    labels: Mapping[int, str], contents: Mapping[int, frozenset[str]], game: Game, records: Iterable[Record]
) -> Iterator[str]:
    """Yield a sentence for each group of bots with the same files or moves.

    A bot that is only the starter code is in no group.
    """
    for group in same_files(contents):
        yield f"These have identical files: {'; '.join(labels[bot] for bot in group)}."
    answers = _steady_answers([bot for bot in labels if contents[bot]], game, records)
    for group in _agreeing(answers):
        if len({contents[bot] for bot in group}) > 1:
            shared = len(set.intersection(*(set(answers[bot]) for bot in group)))
            names = "; ".join(labels[bot] for bot in group)
            yield f"These gave the same move in all {shared:,} positions that they shared: {names}."


def _steady_answers(engines: Iterable[int], game: Game, records: Iterable[Record]) -> dict[int, _Answers]:
    """Return, by id, the moves of those engines that never answered one position in two ways."""
    answers: dict[int, _Answers] = {index: {} for index in engines}
    for record in records:
        for ply, seat in enumerate(movers(game, record.moves)):
            index, move = record.job.players[seat - 1], record.moves[ply]
            is_its_own = ply >= len(record.job.opening) and index in answers
            if is_its_own and answers[index].setdefault(tuple(record.moves[:ply]), move) != move:
                del answers[index]
    return answers


def _agreeing(answers: Mapping[int, _Answers]) -> list[list[int]]:
    """Group the bots that gave the same move in every position that they shared, if they shared enough.

    A bot joins the first group whose first member it agrees with. A set of groups is kept as the bits of a
    number, so that a bot is compared with all of them in one pass.
    """
    groups: list[list[int]] = []
    met, gave = Counter[tuple[str, ...]](), Counter[tuple[tuple[str, ...], str]]()
    for bot, own in answers.items():
        if len(own) < _FEWEST_SHARED:
            continue
        candidates = (1 << len(groups)) - 1
        for position, move in own.items():
            candidates &= ~met[position] | gave[position, move]
        while candidates:
            group = groups[(candidates & -candidates).bit_length() - 1]
            if len(own.keys() & answers[group[0]].keys()) >= _FEWEST_SHARED:
                group.append(bot)
                break
            candidates &= candidates - 1
        else:
            for position, move in own.items():
                met[position] |= 1 << len(groups)
                gave[position, move] |= 1 << len(groups)
            groups.append([bot])
    return groups
