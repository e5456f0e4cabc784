"""The alpha-beta kernel over compiled rules. With more than two seats, all the others play against it."""

from arena_engines.kernels.export import export, inlined
from arena_engines.kernels.rules import list_moves, play, replay, wins_at_once, worth
from arena_engines.rule_layouts import (
    DECIDED,
    DEEPEST,
    DRAW,
    REDUCTION,
    TABLE_ENTRIES,
    UNFINISHED,
    WIN,
    AlphaBeta,
    Frame,
)

_UNSETTLED = 2 * WIN


@inlined
def _side(search: AlphaBeta, seat: int) -> int:
    """Return 1 if `seat` is the one that is searching, and -1 for any of its rivals."""
    return 1 if seat == search.rules.root.seat else -1


@inlined
def _evaluation(search: AlphaBeta, frame: Frame) -> int:
    """Return the searching seat's lead over the mean of its rivals, from the view of the side to move."""
    rules, value = search.rules, 0
    for seat in range(rules.seats):
        value += worth(rules, frame.position, seat) * (rules.seats - 1 if seat == rules.root.seat else -1)
    return int(value // (rules.seats - 1) * _side(search, frame.position.seat))


@inlined
def _open(search: AlphaBeta, frame: Frame) -> int:
    """Return the value of a position that needs no search.

    Otherwise list its moves and return `_UNSETTLED`.
    """
    position = frame.position
    if position.result == DRAW:
        return 0
    if position.result != UNFINISHED:
        return int((WIN - position.plies) * _side(search, position.result) * _side(search, position.seat))
    if wins_at_once(search.rules, position):
        return int(WIN - position.plies - 1)
    if frame.depth <= 0 or search.ply >= DEEPEST - 2:
        search.guessed = 1
        return _evaluation(search, frame)
    entry, first = search.table[position.key & TABLE_ENTRIES - 1], -1
    if entry.key == position.key ^ search.salt:
        first = entry.move
        if entry.depth == frame.depth and (entry.lower >= frame.beta or entry.upper <= frame.alpha):
            search.guessed = 1
            return int(entry.lower if entry.lower >= frame.beta else entry.upper)
    frame.count, frame.promising = list_moves(search.rules, position, frame.moves)
    for index in range(1, frame.count if first >= 0 else 0):
        if frame.moves[index] == first:
            frame.moves[index], frame.moves[0] = frame.moves[0], first
            frame.promising += index >= frame.promising
            if index >= frame.promising:
                frame.moves[index], frame.moves[frame.promising - 1] = (
                    frame.moves[frame.promising - 1],
                    frame.moves[index],
                )
            break
    frame.floor, frame.best, frame.tried, frame.reduced = frame.alpha, -WIN, 0, 0
    return _UNSETTLED


@inlined
def _try_move(search: AlphaBeta, frame: Frame, child: Frame) -> int:
    """Play the frame's current move into `child`, and return what `_open` makes of it."""
    search.nodes += 1
    child.position = frame.position
    play(search.rules, child.position, frame.moves[frame.tried])
    # Depth counts turns.
    child.depth = frame.depth - (child.position.seat != frame.position.seat) - REDUCTION * frame.reduced
    if _side(search, child.position.seat) == _side(search, frame.position.seat):
        child.alpha, child.beta = frame.alpha, frame.beta
    else:
        child.alpha, child.beta = -frame.beta, -frame.alpha
    return _open(search, child)


@inlined
def _absorb(search: AlphaBeta, frame: Frame, value: int) -> None:
    """Take in the value of the frame's current move, and decide what to search next."""
    if frame.reduced and value > frame.alpha:
        frame.reduced = 0
        return
    if value > frame.best:
        frame.best, frame.best_move = value, frame.moves[frame.tried]
        frame.alpha = max(frame.alpha, value)
    frame.tried += 1
    # A loss is only believed once every defence has been tried in full.
    frame.reduced = frame.tried >= frame.promising and frame.best > -DECIDED
    if frame.reduced and frame.depth <= REDUCTION and frame.tried < frame.count:
        frame.tried, search.guessed = frame.count, 1


def set_root(search: AlphaBeta) -> int:
    """Replay the game's moves, and make the position that they reach the first frame."""
    replay(search.rules)
    search.frames[0].position = search.rules.root
    search.ply = search.nodes = 0
    return 0


def advance(search: AlphaBeta) -> int:
    """Search the first frame's moves until `pause_at` nodes. Return 1 if they are done, and 0 on a pause."""
    while True:
        frame = search.frames[search.ply]
        if frame.tried < frame.count and frame.best < frame.beta:
            if search.nodes >= search.pause_at:
                return 0
            value = _try_move(search, frame, search.frames[search.ply + 1])
            if value == _UNSETTLED:
                search.ply += 1
                continue
        elif search.ply:
            entry = search.table[frame.position.key & TABLE_ENTRIES - 1]
            entry.key, entry.depth, entry.move = (
                frame.position.key ^ search.salt,
                frame.depth,
                frame.best_move,
            )
            entry.lower = frame.best if frame.best > frame.floor else -WIN
            entry.upper = frame.best if frame.best < frame.beta else WIN
            value = frame.best
            search.ply -= 1
            frame = search.frames[search.ply]
        else:
            return 1
        mover = search.frames[search.ply + 1].position.seat
        _absorb(search, frame, value * _side(search, mover) * _side(search, frame.position.seat))


export(__name__, AlphaBeta, set_root, advance)
