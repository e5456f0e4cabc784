"""Scores by the rules alone, to hold the solver against."""

from random import Random


def plain_move_score(state, move, known):
    child = state.after(move)
    if not child.scores:
        return -plain_score(child, known)
    return child.board_text().count(".") // 2 + 1 if 1 in child.scores else 0


def plain_score(state, known):
    key = state.key()
    if key not in known:
        moves = state.winning_moves()[:1] or state.legal_moves()
        known[key] = max(plain_move_score(state, move, known) for move in moves)
    return known[key]


def quiet_positions(game, empties, count, seed=0):
    """From random games in which nobody offers a win at once, if that can be avoided."""
    rng = Random(seed)
    for _ in range(50 * count):
        state = game.start()
        while state and state.board_text().count(".") > empties:
            children = map(state.after, rng.sample(state.legal_moves(), len(state.legal_moves())))
            state = next(
                (child for child in children if not child.scores and not child.winning_moves()), None
            )
        if state:
            yield state
            if not (count := count - 1):
                return
    raise AssertionError(f"{game.spec} has too few quiet positions with {empties} empty cells")
