"""Whether a score is clearly above or below a bar."""

import math

RISK = 0.01
"""Of a wrong verdict at one look, by Chernoff's bound, which holds for any scores from 0 to 1."""


def is_clear(points: float, games: int, bar: float) -> bool:
    if not games:
        return False
    score = points / games
    pairs = [(seen, wanted) for seen, wanted in ((score, bar), (1 - score, 1 - bar)) if seen > 0]
    if bar == 0 or any(wanted == 0 for _, wanted in pairs):
        return True
    return games * sum(seen * math.log(seen / wanted) for seen, wanted in pairs) >= -math.log(RISK)
