"""Compute the book: `python -m arena.solver.make_book JOURNAL`.

Only the last ply is searched; the earlier ones follow from it. Each result is added to the journal as it
comes, so the same command carries on after an interruption.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import cast

import click

from arena.games import Connect4, load_game
from arena.games.connect4 import Connect4State
from arena.solver import book
from arena.solver.batch import solve_each
from arena.solver.book import Outlook
from arena.solver.searcher import Searcher

_GAME = cast(Connect4, load_game(book.GAME))


def positions_by_ply(plies: int) -> list[list[Connect4State]]:
    """List the distinct unfinished positions after each number of moves up to `plies`, mirror images merged.

    Each is reached by its first sequence of moves, so that neighbours in a list share most of their discs.
    """
    levels = [[_GAME.start()]]
    for _ in range(plies):
        distinct: dict[int, Connect4State] = {}
        for state in levels[-1]:
            for child in map(state.after, state.legal_moves()):
                if not child.scores:
                    distinct.setdefault(child.symmetric_key(), child)
        levels.append(list(distinct.values()))
    return levels


def search_outlook(searcher: Searcher, state: Connect4State) -> int:
    """Search for the outlook of a position. A win or a loss at once is counted as a quick one."""

    def reaches(target: int) -> bool:
        return searcher.bound(state.mover & state.filled, state.filled, target) >= target

    if reaches(book.QUICK_SCORE):
        return Outlook.QUICK_WIN
    if reaches(1):
        return Outlook.SLOW_WIN
    if reaches(0):
        return Outlook.DRAW
    return Outlook.SLOW_LOSS if reaches(1 - book.QUICK_SCORE) else Outlook.QUICK_LOSS


def complete(journal: Path, states: list[Connect4State], jobs: int, megabytes: int) -> dict[str, int]:
    """Return the outlook of each state, by its moves.

    Those that the journal lacks are searched and added to it.
    """
    journal.touch()
    whole_lines = journal.read_text().rpartition("\n")[0].splitlines()
    os.truncate(journal, sum(len(line) + 1 for line in whole_lines))
    known = {moves: int(outlook) for moves, outlook in map(str.split, whole_lines)}
    missing = [state for state in states if "".join(state.moves) not in known]
    found = solve_each(
        _GAME,
        missing,
        lambda solver, state: search_outlook(solver.searcher, state),
        jobs,
        megabytes=megabytes,
        use_book=False,
    )
    results = zip(missing, found, strict=True)
    bar = click.progressbar(results, len(missing), show_pos=True, file=sys.stderr)
    with journal.open("a", buffering=1) as lines, bar:
        for state, outlook in bar:
            known["".join(state.moves)] = outlook
            lines.write(f"{''.join(state.moves)} {outlook:d}\n")
    return known


def back_up(levels: list[list[Connect4State]], last: dict[str, int]) -> dict[tuple[int, Outlook], list[int]]:
    """Work out every position's outlook from those of the `last` level, and return the book's sections."""
    outlooks = {state.symmetric_key(): last["".join(state.moves)] for state in levels[-1]}
    sections = defaultdict(list)
    for level in reversed(levels):
        for state in level:
            children = [state.after(move) for move in state.legal_moves()]
            if level is not levels[-1]:
                outlooks[state.symmetric_key()] = max(
                    Outlook.QUICK_WIN if child.scores else -outlooks[child.symmetric_key()]
                    for child in children
                )
            outlook = Outlook(outlooks[state.symmetric_key()])
            if state.winning_moves():
                outlook = Outlook.WIN_AT_ONCE
            elif all(child.winning_moves() for child in children):
                outlook = Outlook.LOSS_AT_ONCE
            sections[len(state.moves), outlook].append(book.number_of(state.moves))
    return sections


@click.command()
@click.argument("journal", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=book.PATH, help="The book.")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Searches at once.")
@click.option("--table", type=click.IntRange(16), default=4096, help="Megabytes for the shared table.")
def main(journal: Path, out: Path, jobs: int, table: int) -> None:
    """Compute the book of the standard game, keeping the work so far in JOURNAL."""
    levels = positions_by_ply(book.PLIES)
    sections = back_up(levels, complete(journal, levels[-1], jobs, table))
    out.write_bytes(book.encode(sections))
    for plies, level in enumerate(levels):
        click.echo(f"ply {plies}: {len(level)} positions, {len(sections[plies, Outlook.DRAW])} drawn")


if __name__ == "__main__":
    main()
