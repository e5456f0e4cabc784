from typing import TYPE_CHECKING, Any

import click

from arena.cli.play_options import check_options, settings_from
from arena.text import counted, listed, printable, printable_lines

if TYPE_CHECKING:
    from arena.play.check import Finding

_COLOURS = {"ok": "green", "remark": "yellow", "failed": "red"}
_LINES_SHOWN = 16
_INDENT = " " * 11


@click.command("check")
@click.argument("engines", nargs=-1, metavar="ENGINE...")
@check_options
def command(engines: tuple[str, ...], **options: Any) -> None:
    """Try a bot out, and say what to mend.

    An ENGINE is a file, a folder or a command, as for `arena run`. Exits 1 if a step fails; weak play is
    only a remark.
    """
    from arena.runner.checking import checkups

    notes, found = checkups(settings_from(engines, options))
    for note in notes:
        click.echo(printable_lines(note), err=True)
    failed = []
    for checkup in found:
        click.secho(f"{printable(checkup.name)}, playing {checkup.game}", bold=True)
        for step, finding in checkup.steps:
            _show(step, finding)
            if finding.verdict == "failed":
                failed.append(checkup.name)
        click.echo()
    if failed:
        passed = len(found) - len(failed)
        click.echo(f"{listed(failed)} failed." + (f" {counted(passed, 'other')} passed." if passed else ""))
        raise SystemExit(1)
    click.echo(f"{printable(found[0].name) if len(found) == 1 else 'Every bot'} passed.")


def _show(step: str, finding: "Finding") -> None:
    verdict = click.style(f"{finding.verdict:<7}", fg=_COLOURS.get(finding.verdict))
    summary, *details = printable_lines(finding.detail).split("\n")
    click.echo(f"  {verdict}  {step}{': ' if summary else ''}{summary}")
    lines = [line.removeprefix("  ") for line in details]
    for title, shown in (
        ("Last lines", finding.evidence.lines),
        ("stderr", finding.evidence.stderr.splitlines()),
    ):
        if shown:
            lines += [f"{title}:", *(f"  {printable(line, 300)}" for line in shown[-_LINES_SHOWN:])]
    lines += [f"To mend: {printable(finding.advice)}"] if finding.advice else []
    for line in lines:
        click.echo(_INDENT + line)
