"""This module tells the user what a project is, when it is not a bot that can play as it stands."""

from arena.bots.base.purpose import Purpose
from arena.model.problem import Problem


def what_it_is(path: str) -> Purpose:
    """Return what the file or project at `path` is as a whole, or "" if that cannot be told."""
    return ""


def explain(path: str, problem: Problem) -> Problem:
    """Return a truer account of why the file or project at `path` cannot play, or else `problem` itself.

    It is given every failure to find, build or detect a bot, except that of a search for a Python call.
    """
    return problem
