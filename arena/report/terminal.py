"""Printing standings, answers, accuracy and models as text. Names may be shortened, but numbers never are."""

import math
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click
from rich.cells import cell_len

from arena.analysis.accuracy import Accuracy, Tally
from arena.analysis.answer import BYE, Answer
from arena.analysis.breakdown import break_down
from arena.analysis.standings import Pool, Standings, compute_standings
from arena.analysis.survey import Survey, survey_games
from arena.games import load_game
from arena.report import wording
from arena.report.columns import Column, figure_columns, rank_column, table_lines, table_width
from arena.report.models import model_table
from arena.store.reader import RunReader
from arena.store.results import load_results
from arena.text import counted, percent, printable, short_names

_LARGEST_CROSSTABLE = 30
_SHORTEST_NAME = 16
_SHORT_HEADINGS = {"Wins": "W", "Draws": "D", "Losses": "L", "Forfeits": "Forf."}
_LONGEST_NAME = 40
_KEY = (
    "A move is critical if some legal move would have given away a win or a draw. Accuracy is the share of "
    "those that kept the value: in all, and by the number of the move. Opening moves do not count."
)
_KEY_TO_PROOFS = "This game cannot be solved, so only what a short search proves is counted."


def _names(pool: Pool, room: int) -> Column:
    names = [printable(player.name) for player in pool.players]
    return Column("Engine", short_names(names, max(room, _SHORTEST_NAME), cell_len), left=True)


def _table(pool: Pool, with_limits: bool, room: int) -> Iterator[str]:
    ranks, figures = rank_column(pool), figure_columns(pool, with_limits)
    whole = [ranks, _names(pool, sys.maxsize), *figures]
    if table_width(whole, 2) <= room:
        return table_lines(whole, 2)
    figures = [each._replace(heading=_SHORT_HEADINGS.get(each.heading, each.heading)) for each in figures]
    tight = [ranks, _names(pool, room - table_width([ranks, *figures], 2) - 2), *figures]
    return table_lines(tight, 2 if table_width(tight, 2) <= room else 1)


def _crosstable(pool: Pool, room: int) -> Iterator[str]:
    places = [str(place) for place in range(1, len(pool.players) + 1)]
    labels = [Column("", places), _names(pool, room // 3)]
    columns = [
        Column(place.rjust(4), [wording.MISSING if math.isnan(x) else percent(x) for x in shares])
        for place, shares in zip(places, pool.head_to_head.T, strict=True)
    ]
    at_once = max((room - table_width(labels, 2)) // 6, 1)
    for start in range(0, len(columns), at_once):
        yield from table_lines([*labels, *columns[start : start + at_once]], 2)
        yield ""


def _wrap(text: str, room: int, bullet: str = "") -> list[str]:
    indent = " " * len(bullet)
    return textwrap.wrap(
        printable(text, 2000), room, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )


def _pool(standings: Standings, pool: Pool, title: str, room: int) -> Iterator[str]:
    yield from _wrap(title + wording.conditions(standings, pool), room)
    yield ""
    yield from _table(pool, len(standings.limits) > 1, room)
    yield ""
    yield from _wrap(wording.legend(pool), room)
    yield from _wrap(wording.seat_advantage(pool), room)
    yield ""
    if len(pool.players) <= _LARGEST_CROSSTABLE:
        yield from _wrap(f"Head to head: {wording.head_to_head(pool)}", room)
        yield from _crosstable(pool, room)
    else:
        yield from _wrap("The crosstable is too large to print; `arena report` draws it.", room)
        yield ""


def standings_lines(standings: Standings, room: int) -> Iterator[str]:
    """Yield the standings as lines for a terminal that is `room` columns wide, with the headings in bold."""
    for number, pool in enumerate(standings.pools, 1):
        yield from _pool(standings, pool, f"Pool {number}: " if len(standings.pools) > 1 else "", room)
    forfeits = [
        f"{player.name}: " + ", ".join(f"{count} {kind}" for kind, count in player.forfeit_kinds.items())
        for pool in standings.pools
        for player in pool.players
        if player.forfeits
    ]
    unranked = [wording.unranked(bot) for bot in standings.unranked]
    for heading, items in (("Forfeits", forfeits), ("Unranked", unranked), ("Notes", standings.notes)):
        if items:
            yield click.style(heading, bold=True)
            for item in items:
                yield from _wrap(item, room, "- ")
            yield ""


def print_standings(standings: Standings) -> None:
    """Print the standings to standard output. In a pipe they are not styled, wrapped or shortened."""
    room = _room()
    _print("\n".join(standings_lines(standings, room)).rstrip("\n"))


def _room() -> int:
    """Return how many columns a table may take. Only a terminal sets a limit."""
    return max(shutil.get_terminal_size().columns, 20) if sys.stdout.isatty() else sys.maxsize


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))


def answer_lines(answer: Answer) -> Iterator[str]:
    if answer.table:
        columns = zip(*answer.table, strict=True)
        yield from table_lines(
            [
                Column(printable(heading), [*map(printable, cells)], not at)
                for at, (heading, *cells) in enumerate(columns)
            ],
            2,
        )
        yield ""
    for title, matches in answer.bracket:
        yield click.style(title, bold=True)
        for match in matches:
            first, second = (printable(name) or "?" for name in match.names)
            score = "{:g} - {:g}".format(*match.points) if match.points else "v"
            remark = f"  ({match.remark})" if match.remark else ""
            yield f"  {first}{remark}" if match.remark == BYE else f"  {first}  {score}  {second}{remark}"
        yield ""
    yield from answer.details
    yield str(answer)


def print_accuracy(folder: Path) -> None:
    """Print a table of how accurately each engine played in the graded run in `folder`."""
    with RunReader(folder) as run:
        names = [printable(engine.name) for engine in run.tournament.engines]
        names = short_names(names, _LONGEST_NAME, cell_len)
        accuracy = Accuracy(len(names), load_game(run.tournament.conditions.game))
        for record in run.games():
            accuracy.add(record.job.id, record.job.players, record, run.grades(record.job.id))
    ranked = sorted(zip(names, accuracy.engines, strict=True), key=lambda row: -(row[1].total.accuracy or 0))
    totals = [engine.total for _, engine in ranked]
    columns = [
        Column("Engine", [name for name, _ in ranked], left=True),
        Column("Accuracy", [_share(total) for total in totals]),
        Column("Critical", [f"{total.critical:,}" for total in totals]),
        Column("Wins lost", [f"{total.wins_thrown:,}" for total in totals]),
        Column("Draws lost", [f"{total.draws_thrown:,}" for total in totals]),
        *(
            Column(label, [_share(engine.stages[stage]) for _, engine in ranked])
            for stage, label in enumerate(accuracy.stage_labels)
        ),
    ]
    if not accuracy.is_exact:
        counts = [engine.unknown + engine.total.moves for _, engine in ranked]
        unknown_shares = [
            engine.unknown / (count or 1) for (_, engine), count in zip(ranked, counts, strict=True)
        ]
        columns[1:] = [
            Column("Moves", [f"{count:,}" for count in counts]),
            columns[3]._replace(heading="Forced wins missed"),
            columns[4]._replace(heading="Forced losses walked into"),
            Column("Unknown", [percent(share, 1) for share in unknown_shares]),
        ]
    room, key = min(shutil.get_terminal_size().columns, 100), _KEY if accuracy.is_exact else _KEY_TO_PROOFS
    click.echo("\n".join([*table_lines(columns, 2), "", *textwrap.wrap(key, room)]))
    if unknown := sum(engine.unknown for engine in accuracy.engines):
        moves = counted(unknown + sum(total.moves for total in totals), "move")
        click.echo(
            f"{unknown:,} of {moves} are unknown. `arena grade` with a larger --budget tries them again."
        )
    if examples := [(name, engine.worst[0][0]) for name, engine in ranked if engine.worst]:
        name, game_id = examples[0]
        command = printable(shlex.join(["arena", "show", str(folder), str(game_id)]))
        click.echo(f"To see a game that {name} gave away: {command}")


def print_models(standings: Standings, survey: Survey, folder: Path | None = None) -> None:
    """Print a blank line and the table of models, if there are any. `folder` is their run, if just one."""
    if not (table := model_table(standings, survey, shlex.quote(str(folder)) if folder else "RUN")):
        return
    room = _room()
    figures = [
        Column(heading, [str(cells[at]) for _, cells in table.rows])
        for at, heading in enumerate(table.headings)
    ]
    names = [printable(model.player.name) for model, _ in table.rows]
    names = short_names(names, max(room - table_width(figures, 2) - 2, _SHORTEST_NAME), cell_len)
    lines = table_lines([Column("Model", names, left=True), *figures], 2)
    _print("\n".join(["", *lines, "", *_wrap(table.key, room)]))


def print_models_of_run(folder: Path) -> None:
    """Rate the run in `folder`, and print its table of models. That reads every game."""
    results = load_results(folder, check=False)
    standings = compute_standings(results, for_report=True)
    print_models(standings, survey_games(results, break_down(results, standings)), folder)


def _share(tally: Tally) -> str:
    return wording.MISSING if tally.accuracy is None else percent(tally.accuracy, 1)
