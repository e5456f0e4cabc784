"""What the three Monte Carlo searches share: how long they simulate, and how they report a score."""

from math import log10

from arena.sdk import Turn

_SIMULATIONS_AT_DEPTH_0 = 100


def most_simulations(turn: Turn) -> int:
    """Return how many simulations the node and depth limits allow. Each step in depth doubles them."""
    most = 1 << 62 if turn.nodes is None else max(turn.nodes, 1)
    return most if turn.depth is None else min(most, _SIMULATIONS_AT_DEPTH_0 << min(turn.depth, 60))


def score_of(expectation: float, seats: int) -> float:
    """Convert an expected share of the game's point to the Elo scale, on which a fair share is 0."""
    share = min(max(expectation, 0.001), 0.999)
    return 400 * log10(share / (1 - share) * (seats - 1))
