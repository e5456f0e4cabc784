"""This module gives `--game FILE` to the commands that work on a stored run of a user's own game."""

from pathlib import Path

import click

from arena.rules.accepting import supply_rules
from arena.store.reader import RunReader

rules_option = click.option(
    "--game", "rules", metavar="FILE", help="The run's own game, if you have not played those rules here."
)


def supply_to(folder: Path, rules: str | None) -> None:
    """Let the run in `folder` use the file that `rules_option` gave, if it gave one."""
    if rules is not None:
        with RunReader(folder, check=False) as run:
            supply_rules(rules, run.tournament.conditions.game)
