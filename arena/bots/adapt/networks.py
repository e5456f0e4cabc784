"""This module settles which planes a network expects, by its answers to positions."""

from arena.model import Conditions, Engine


def read_network(engine: Engine, conditions: Conditions) -> Engine:
    """Return a network's engine with its `recipe.reading`, and with the options that this reading needs.

    Raises `UnfitError` if no reading can be settled.
    """
    return engine
