"""This package holds the frozen values that pass between the layers, between processes, and into the
database.
"""

from arena.model.engine import PYTHON, Engine, Limit, Recipe
from arena.model.game import (
    FORFEITS,
    Block,
    Delivery,
    Evaluation,
    Evidence,
    Job,
    LogLine,
    MoveLog,
    Order,
    Record,
    Talk,
    Void,
)
from arena.model.kinds import Sprt, Sweep
from arena.model.tournament import Conditions, Stage, Tournament
from arena.model.unranked import Unranked

__all__ = [
    "FORFEITS",
    "PYTHON",
    "Block",
    "Conditions",
    "Delivery",
    "Engine",
    "Evaluation",
    "Evidence",
    "Job",
    "Limit",
    "LogLine",
    "MoveLog",
    "Order",
    "Recipe",
    "Record",
    "Sprt",
    "Stage",
    "Sweep",
    "Talk",
    "Tournament",
    "Unranked",
    "Void",
]
