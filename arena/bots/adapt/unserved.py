"""This module recognises a Python bot that is written for the SDK, but never calls `serve`."""

import ast

from arena.bots.base.bot import Bot
from arena.protocols.base import parsed

_ONLY_A_STATE_HAS = {"legal_moves", "winning_moves", "to_move", "board_text", "to_array"}


def unserved_function(bot: Bot) -> str:
    """Return the name of the function in the bot's main file that takes the SDK's state, or "" if none."""
    main = parsed(bot.recipe.words[0])
    takers = [
        each.name
        for each in main.body
        if isinstance(each, ast.FunctionDef)
        and len(each.args.args) > 0
        and len(each.args.args) - len(each.args.defaults) <= 2
        and (each.name == "choose" or each.args.args[0].arg == "state")
    ]
    if not takers:
        return ""
    used, own = set[str](), set[str]()
    for tree in (parsed(path) for path in {bot.recipe.words[0], *bot.files} if path.endswith(".py")):
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                (used if isinstance(node.ctx, ast.Load) else own).add(node.attr)
            elif isinstance(node, ast.FunctionDef):
                own.add(node.name)
    # A bot that defines these itself has a class of its own for positions.
    if not used & _ONLY_A_STATE_HAS or own & _ONLY_A_STATE_HAS:
        return ""
    return "choose" if "choose" in takers else takers[-1]
