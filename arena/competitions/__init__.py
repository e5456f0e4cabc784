"""This package holds the kinds of run. Each has a module, or a folder, that is named after its tag.

That module's `COMPETITION` gives the kind's planner, scheduler and presenter. Nothing outside the package
needs to ask which kind a run is.
"""

from importlib import import_module
from typing import Any

from arena.competitions.base import Competition
from arena.competitions.planner import Planner
from arena.competitions.presenter import Presenter
from arena.model import Tournament
from arena.model.kinds import Kind


def competition_of(kind: Kind) -> Competition:
    """Return the facts and classes of a kind of run, whose module is loaded only now."""
    competition: Competition = import_module(f"{__name__}.{kind.__struct_config__.tag}").COMPETITION
    return competition


def planner_of(run: Tournament) -> Planner[Any]:
    return competition_of(run.kind).planner(run)


def presenter_of(run: Tournament) -> Presenter[Any]:
    return competition_of(run.kind).presenter(run)
