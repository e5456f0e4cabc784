from pathlib import Path

import click

from arena.cli.solver_options import SECONDS


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Games at once; by default one a core."
)
@click.option(
    "--budget",
    type=SECONDS,
    metavar="SECONDS",
    help="CPU time for one position; 5 by default. If given, moves left unknown are tried again.",
)
@click.option("--no-report", is_flag=True, help="Leave the run's report as it is.")
@click.option("--quiet", is_flag=True, help="Show no progress.")
def command(folder: Path, jobs: int | None, budget: float | None, no_report: bool, quiet: bool) -> None:
    """Judge every move of a run against perfect play.

    Prints each engine's accuracy, and adds it to the report. `arena show` then gives the move that decided a
    game. The same command carries on after an interruption.
    """
    from arena.api import grade_and_report
    from arena.report.accuracy_text import print_accuracy

    grade_and_report(folder, jobs=jobs, budget=budget, report=not no_report, quiet=quiet)
    print_accuracy(folder)
