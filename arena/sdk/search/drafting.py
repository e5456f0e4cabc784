"""This module writes the draft of an adapter, for a bot whose call could not be proven."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from arena.sdk.search.guesses import quoted
from arena.sdk.search.project import Call
from arena.text import printable

_MOST_CALLS_LISTED = 8
_PLAIN_BOARDS = """
def choose(bot, state, turn):
    me, other = (1, 2) if turn.seat == 1 else (2, 1)
    discs = {0: 0, turn.seat: me, 3 - turn.seat: other}
    board = [[discs[cell] for cell in line] for line in state.rows()]
"""
_HELP = """\
# `bot` is the module that FILE names. `choose` must return a column from 0 to 6.
#   state.rows()                    the rows from the top, with 0 for empty and 1 and 2 for the seats
#   reversed(state.rows())          the rows from the bottom
#   zip(*reversed(state.rows()))    the columns, each from the bottom
#   state.moves                     the columns played so far, as letters from a to g
#   turn.seat                       1 if the bot moved first, and otherwise 2"""


def draft_heading(calls: Sequence[Call], finding: str) -> str:
    """Return the comments that open a draft: what was found, the likely calls, and what an adapter is
    given.
    """
    opening = f"This is a draft adapter. {finding} Mend `choose` below, and then try it with `arena check`."
    lines = [f"# {line}" for line in textwrap.wrap(printable(opening), 100)]
    if calls:
        lines += ["#", "# The likely calls, the likeliest first:"]
        lines += [printable(f"#   {each.signature}  in {each.file}") for each in calls[:_MOST_CALLS_LISTED]]
    return "\n".join([*lines, "#", _HELP])


def blank_draft(heading: str, file: str, call: Call | None) -> str:
    """Return a draft with only a plain board, for a bot whose code could not be called at all."""
    owner = f"{call.owner}()." if call and call.owner else ""
    example = (
        f"return bot.{owner}{call.name}({', '.join(call.parameters)})"
        if call
        else "return bot.best_column(board)"
    )
    return (
        f'{heading}\n\nFILE = {quoted(file)}\nGAMES = ["connect4"]\n\n{_PLAIN_BOARDS}'
        f"    raise NotImplementedError({quoted(f'replace this line of the draft with, say: {example}')})\n"
    )
