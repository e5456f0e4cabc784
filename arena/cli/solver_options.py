"""The options that the commands which solve share."""

import math
from typing import Any

import click


class _Seconds(click.FloatRange):
    name = "number of seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail(f"{value!r} is not a valid {self.name}.", param, ctx)
        return seconds


SECONDS = _Seconds(min=0, min_open=True)
game_option = click.option(
    "--game", "spec", metavar="SPEC", default="connect4", help="The game.  [default: connect4]"
)
