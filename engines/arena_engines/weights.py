"""The weights that the evaluations in `heuristics` and in `kernels` share. A lead of 100 is clear."""

BOTTOM_DISC = 8
"""In PopOut, the worth of a disc in the bottom row, whose owner decides when its column falls."""
KEPT_DISC = 60
"""In Pop 10, the worth of a disc that has been popped and kept."""
ANVIL_IN_HAND, WALL_IN_HAND, DOUBLE_IN_HAND, BOMB_IN_HAND = 35, 45, 90, 45
"""In Power Up, the worth of each special disc that has not been played."""
SHOWN_CHIPS = (2, 8, 24)
"""In Round Four, what a spoke gains on showing at least one, two and three of a seat's chips."""
UNBLOCKED_CHIPS = (1, 8, 30)
"""What is added to each of `SHOWN_CHIPS` if no rival's chip lies in the spoke's top level."""
PLACED_CHIPS = (2, 6, 16)
"""What a spoke gains on holding at least one, two and three of a seat's chips, covered ones included."""
PROMISING_HOLES = 8
"""In Round Four, how many of the free holes a search treats as promising moves."""
