"""The commands that show, export and grade stored games."""

import io
import shlex
import sys
from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from arena.api import supply_to
from arena.cli.board import Narrator, draw, legend, log_lines, search_summary, time_taken
from arena.cli.options import SECONDS, rules_option
from arena.competitions.repeat import ask_command
from arena.errors import InputError
from arena.games import Game, IllegalMoveError, load_game, replay
from arena.model import MoveLog, Record, Tournament
from arena.model.grade import (
    VALUE_NAMES,
    Grade,
    Grades,
    Mistake,
    advice_of,
    cost_of,
    deciding_move,
    mistakes_in,
    name_moves,
    why_no_move_decided,
)
from arena.referee.lineup import game_seed
from arena.rules.drawing import drawing_of, label_of
from arena.store.reader import RunReader
from arena.terminal import say, show
from arena.text import counted, printable


def show_game(folder: Path, game_id: int, *, every_board: bool, with_logs: bool = False) -> None:
    """Print a stored game move by move, then its result and, if it is graded, the move that decided it."""
    with RunReader(folder) as run:
        record, grades, tournament = run.game(game_id), run.grades(game_id), run.tournament
    game = load_game(tournament.conditions.game)
    try:
        replay(game, record.moves)
    except IllegalMoveError as error:
        raise InputError(f"{folder}: game {game_id} is damaged: {error}") from None
    narrator = Narrator([tournament.engines[index].name for index in record.job.players])
    host = f", played on {printable(record.host)}" if record.host else ""
    show((f"Game {game_id}", "bold"), f" of {game.spec}, round {record.job.round}{host}")
    show(narrator.seating())
    show((key := legend(game), "dim"), "\n" if key else "")
    logs = {log.ply: log for log in record.logs if with_logs}
    _show_moves(narrator, game, record, grades or [], every_board, logs)
    if record.culprit:
        if log := logs.get(len(record.moves) + 1):
            show(narrator.move(log.ply, log.seat, "(forfeit)"), "\n", log_lines(log), "\n")
        show(narrator.forfeit(record.culprit, record.end, record.detail, record.evidence))
    else:
        show(narrator.result(record.scores, len(record.moves)))
    if record.logs and not with_logs:
        command = shlex.join(["arena", "show", str(folder), str(game_id), "--logs"])
        show(f"This game has logs of its moves. To see them: {printable(command)}")
    elif with_logs and not record.logs:
        kept = (
            "Its bots printed nothing."
            if tournament.conditions.logs
            else "To keep them, play the run with --logs."
        )
        show(f"This game has no logs. {kept}")
    if grades:
        _show_deciding_move(narrator, folder, tournament, record, grades)


def _show_deciding_move(
    narrator: Narrator, folder: Path, tournament: Tournament, record: Record, grades: Grades
) -> None:
    if mistake := deciding_move(record, grades):
        _show_mistake(narrator, folder, tournament, record, mistake, "The deciding move is")
        return
    show("\n", why_no_move_decided(record, grades))
    for mistake in mistakes_in(record, grades)[-1:]:
        _show_mistake(narrator, folder, tournament, record, mistake, "The last move marked ?? is")


def _show_mistake(
    narrator: Narrator, folder: Path, tournament: Tournament, record: Record, mistake: Mistake, heading: str
) -> None:
    state = replay(load_game(tournament.conditions.game), record.moves[: mistake.ply - 1])
    label, in_columns = partial(label_of, state), drawing_of(state.game).in_columns
    grade = mistake.grade.labelled(state.legal_moves(), label)
    clauses = (
        f"{name_moves([label(mistake.move)], in_columns)} {cost_of(grade)}",
        advice_of(grade, in_columns),
    )
    move = printable(f": {'; '.join(filter(None, clauses))}.")
    show("\n", (f"{heading} {mistake.ply}", "bold"), ", by ", narrator.seat(mistake.seat), move)
    if mistake.grade.before is None:
        show("The position may have been lost already.")
    elif mistake.grade.after is None:
        show("A slower win may have remained.")
    engines = [tournament.engines[index] for index in record.job.players]
    seed = game_seed(tournament.conditions.seed, record.job, engines, mistake.seat)
    command = ask_command(
        tournament, folder, engines[mistake.seat - 1], record.moves[: mistake.ply - 1], seed
    )
    show(f"To set it that position again:\n  {printable(command)}")


def _show_moves(
    narrator: Narrator,
    game: Game,
    record: Record,
    grades: Grades,
    every_board: bool,
    logs: dict[int, MoveLog],
) -> None:
    state, opening = game.start(), len(record.job.opening)
    times, evals, judged = iter(record.times_ms), iter(record.evals or ()), iter(grades)
    for ply, move in enumerate(record.moves, 1):
        remarks = [time_taken(next(times, None)), search_summary(next(evals, None))]
        grade = next(judged, None)
        # Nobody chose an opening move, so none is marked as a mistake.
        remarks += (
            [_verdict(grade)] if ply > opening else ["opening", _value(grade) if ply == opening else ""]
        )
        show(narrator.move(ply, state.to_move, label_of(state, move), *remarks))
        for talk in record.talk:
            if talk.ply == ply:
                show(narrator.talk(state.to_move, talk.text))
        if ply in logs:
            show(log_lines(logs[ply]))
        state.play(move)
        if every_board and opening <= ply < len(record.moves):
            show("\n", draw(state), "\n")
    show("\n", draw(state), "\n")


def _verdict(grade: Grade | None) -> str:
    if grade and grade.loss > 0:
        return f"?? {cost_of(grade)}"
    return _value(grade)


def _value(grade: Grade | None) -> str:
    return f"({VALUE_NAMES[grade.after]} with perfect play)" if grade and grade.after is not None else ""


def show_models(folder: Path) -> bool:
    """Print the run's table of models if any bot paid for answers in a game, and return whether one did."""
    with RunReader(folder, check=False) as run:
        if not (run.tournament.kind.plays_games and run.has_paid_answers()):
            return False
    from arena.report.terminal import print_models_of_run

    print_models_of_run(folder)
    return True


@click.command("show")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game_id", type=int)
@click.option("--brief", is_flag=True, help="Draw only the last position.")
@click.option("--logs", is_flag=True, help="Show each move's log, if the run kept them.")
@rules_option
def show_command(folder: Path, game_id: int, brief: bool, logs: bool, rules: str | None) -> None:
    """Show a stored game, move by move.

    Each move comes with its time, the engine's evaluation and any table talk. A forfeit comes with its
    evidence. GAME_ID is the id that `arena export` gives.
    """
    supply_to(folder, rules)
    show_game(folder, game_id, every_board=not brief, with_logs=logs)


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["jsonl", "csv", "pgn", "npz"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="PGN is for games of two seats, and npz holds NumPy arrays for training.",
)
@click.option("--solve", is_flag=True, help="With npz, add the exact value of every move.")
@click.option(
    "--mistakes", metavar="ENGINE", help="Write a suite of what that engine got wrong, for `arena test`."
)
@rules_option
def export_command(
    folder: Path, file_format: str, solve: bool, mistakes: str | None, rules: str | None
) -> None:
    """Write a run's games to stdout."""
    from arena.store.export import export_run

    supply_to(folder, rules)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if solve and file_format != "npz":
        raise InputError("--solve goes with --format npz.")
    if mistakes is not None:
        if click.get_current_context().get_parameter_source("file_format") is ParameterSource.COMMANDLINE:
            raise InputError("--mistakes writes a suite of positions, so it takes no --format.")
        from arena.analysis.training import mistakes_of
        from arena.runner.grading import grade_run

        next(mistakes_of(folder, mistakes), None)  # A wrong name is refused before the wait for grades.
        grade_run(folder, jobs=None, budget=None, quiet=False)
        sys.stdout.writelines(f"{line}\n" for line in mistakes_of(folder, mistakes))
    elif file_format == "npz":
        from arena.analysis.training import write_npz

        if sys.stdout.isatty():
            raise InputError("npz is not text. Send it to a file: arena export DIR --format npz > data.npz")
        if forfeited := write_npz(folder, sys.stdout.buffer, with_values=solve):
            say(f"Left out {counted(forfeited, 'forfeited game')}: a forfeit is no result of the moves.")
    else:
        export_run(folder, file_format, sys.stdout)
    sys.stdout.flush()


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Games at once; by default one a core."
)
@click.option(
    "--budget",
    type=SECONDS,
    metavar="SECONDS",
    help="CPU time for one position: 5, or in a game that cannot be solved, enough for a short search. "
    "If given, moves left unknown are tried again.",
)
@click.option("--no-report", is_flag=True, help="Leave the run's report as it is.")
@click.option("--quiet", is_flag=True, help="Show no progress.")
@rules_option
def grade_command(
    folder: Path, jobs: int | None, budget: float | None, no_report: bool, quiet: bool, rules: str | None
) -> None:
    """Judge every move of a run, by perfect play or by short proofs.

    Prints each engine's accuracy, and adds it to the report. `arena show` then gives the move that decided a
    game. The same command carries on after an interruption.
    """
    from arena.api import grade_and_report
    from arena.report.terminal import print_accuracy

    supply_to(folder, rules)
    grade_and_report(folder, jobs=jobs, budget=budget, report=not no_report, quiet=quiet)
    print_accuracy(folder)
    show_models(folder)
