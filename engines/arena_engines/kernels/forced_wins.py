"""The kernel that looks, over compiled rules, for a win that one seat can force against all the others.

Draws depend on a game's history and the table does not, so they are dealt with apart:

- The limit on moves only shortens the search.
- A quickest win never passes through a position twice. So the only repetitions that can spoil it are of the
  positions that the game has already had twice. These are *barred*, and the table's keys include them.
- For the same reason, a line that returns to a position of its own path is no win. That holds only on that
  path, so nothing that relies on it is stored.
"""

from arena_engines.kernels.export import export, inlined
from arena_engines.kernels.pruning import answers, list_moves_among, reach, wins_in_one
from arena_engines.kernels.rules import make_move
from arena_engines.proof_layouts import NEVER, OPEN, TABLE_ENTRIES, UNSETTLED, WON, Goal, Proof
from arena_engines.rule_layouts import DEEPEST, POWERUP, UNFINISHED, Position, Rules

_FOREVER = 1000
_TABLED_PLIES = 3
"""The table is used only for searches of at least this many moves, since a shorter one costs less."""
_SPREAD = 0x1E3779B97F4A7C15


@inlined
def _scrambled(word: int, place: int) -> int:
    word = (word + place * _SPREAD) * 0x2545F4914F6CDD1D
    word = (word ^ word >> 32 & 0xFFFFFFFF) * 0x5851F42D4C957F2D
    return word ^ word >> 32 & 0xFFFFFFFF


@inlined
def _key(rules: Rules, position: Position) -> int:
    """Return a hash that is equal for the positions that the referee counts as equal.

    The key of `rules.play` will not do for proofs: in it, what a seat holds can cancel out one of its discs.
    """
    key = _scrambled(position.seat | position.held[0] << 8 | position.held[1] << 32, 1)
    key += _scrambled(position.step if position.step > 1 else 0, 2)
    for seat in range(rules.seats):
        key += _scrambled(position.discs[seat], 3 + seat) + _scrambled(position.sunk[seat], 7 + seat)
    return key


@inlined
def _follow_game(proof: Proof) -> None:
    """Play the moves that `line` lacks, and list the barred positions."""
    rules, line = proof.rules, proof.line
    line[0] = rules.start
    line[0].key = _key(rules, line[0])
    for ply in range(proof.known + 1, rules.plies + 1):
        line[ply] = line[ply - 1]
        position = line[ply]
        position.plies = ply
        make_move(rules, position, rules.played[ply - 1])
        position.key, proof.is_repeat[ply] = _key(rules, position), False
        for earlier in range(position.since, ply):
            proof.is_repeat[ply] |= line[earlier].key == position.key
    proof.known, proof.barred_count, proof.barred_key = rules.plies, 0, 0
    for ply in range(line[rules.plies].since, rules.plies + 1):
        if proof.is_repeat[ply]:
            proof.barred[proof.barred_count] = line[ply].key
            proof.barred_count += 1
            proof.barred_key += _scrambled(line[ply].key, 11)


@inlined
def _bring_forward(goal: Goal, move: int) -> None:
    for index in range(goal.count):
        if goal.moves[index] == move:
            for later in range(index, 0, -1):
                goal.moves[later] = goal.moves[later - 1]
            goal.moves[0] = move
            break


@inlined
def _open(proof: Proof, ply: int) -> int:
    """Return a position's outcome if it needs no search. Else list its moves, and return `UNSETTLED`."""
    rules, goal = proof.rules, proof.goals[ply]
    position, attacks = goal.position, goal.position.seat == proof.attacker
    goal.loops_to = DEEPEST
    if position.result != UNFINISHED:
        return WON if position.result == proof.attacker else NEVER
    may_draw = proof.barred_count > 0 and position.since <= rules.plies
    if may_draw and ply:
        key = _key(rules, position)
        for index in range(proof.barred_count):
            if proof.barred[index] == key:
                return NEVER
    if goal.plies <= 0:
        return OPEN
    if wins_in_one(rules, position):
        return WON if attacks else NEVER
    if goal.plies == 1 and attacks:
        return OPEN
    goal.plies, cells = reach(rules, position, proof.attacker, goal.plies)
    if goal.plies <= attacks:
        return OPEN
    goal.slot, first = 0, -1
    if goal.plies >= _TABLED_PLIES:
        position.key = _key(rules, position)
        for earlier in range(max(position.since - rules.plies, 0), ply):
            if proof.goals[earlier].position.key == position.key:
                goal.loops_to = earlier
                return NEVER
        goal.slot = position.key + proof.attacker * _SPREAD + (proof.barred_key if may_draw else 0)
        finding = proof.table[goal.slot & TABLE_ENTRIES - 1]
        if finding.key == goal.slot:
            if finding.won_in <= goal.plies:
                return WON
            if finding.safe_for >= goal.plies:
                return NEVER if finding.safe_for == _FOREVER else OPEN
            first = finding.move
    goal.outcome = WON if not attacks else NEVER if cells == -1 else OPEN
    rival = 0 if position.seat + 1 == rules.seats else position.seat + 1
    # A defender need not answer a threat if its move may draw by repetition.
    if attacks or (rival == proof.attacker and goal.plies > 1 and not may_draw):
        cells &= answers(rules, position, rival)
    goal.tried, goal.count = 0, list_moves_among(rules, position, goal.moves, cells, proof.attacker)
    # In the other games, the rules' own order finds a defence sooner than the last one that worked.
    if attacks or rules.game == POWERUP:
        _bring_forward(goal, proof.killers[proof.attacker, ply])
    if first >= 0:
        _bring_forward(goal, first)
    return UNSETTLED


@inlined
def _remember(proof: Proof, goal: Goal) -> None:
    """Keep the outcome of a goal that has been searched, and any move that settled it."""
    move = -1
    if goal.count < 0:
        proof.killers[proof.attacker, proof.ply] = move = goal.moves[goal.tried - 1]
    if not goal.slot:
        return
    finding = proof.table[goal.slot & TABLE_ENTRIES - 1]
    if finding.key != goal.slot:
        finding.key, finding.won_in, finding.safe_for = goal.slot, _FOREVER, 0
    finding.move = move
    if goal.outcome == WON:
        finding.won_in = goal.plies
    elif goal.loops_to >= proof.ply:
        finding.safe_for = _FOREVER if goal.outcome == NEVER else goal.plies


@inlined
def _absorb(proof: Proof, goal: Goal, outcome: int, loops_to: int) -> None:
    """Take in the outcome of the goal's current move. One that settles the goal leaves no more to try."""
    goal.tried += 1
    if outcome != WON:
        goal.loops_to = min(goal.loops_to, loops_to)
    if (outcome == WON) == (goal.position.seat == proof.attacker):
        goal.outcome, goal.count = outcome, -1
    elif outcome == OPEN:
        goal.outcome = OPEN


def prove(proof: Proof) -> int:
    """Search until the question is settled, and return its outcome, or `UNSETTLED` at `pause_at` nodes."""
    rules, goals = proof.rules, proof.goals
    moves_left = rules.max_moves - rules.plies
    if proof.ply < 0:
        _follow_game(proof)
        goals[0].position, goals[0].plies = proof.line[rules.plies], min(proof.plies, moves_left)
    while True:
        ply = proof.ply
        goal = goals[max(ply, 0)]
        if ply < 0 or goal.tried < goal.count:
            if ply >= 0:
                if proof.nodes >= proof.pause_at:
                    return UNSETTLED
                child = goals[ply + 1]
                child.position, child.plies = goal.position, goal.plies - 1
                child.position.plies += 1
                make_move(rules, child.position, goal.moves[goal.tried])
            proof.nodes += 1
            outcome = _open(proof, ply + 1)
            if outcome == UNSETTLED:
                proof.ply += 1
                continue
        else:
            _remember(proof, goal)
            outcome = goal.outcome
            proof.ply = ply = ply - 1
        if ply < 0:
            return NEVER if outcome == OPEN and proof.plies >= moves_left else outcome
        _absorb(proof, goals[ply], outcome, goals[ply + 1].loops_to)


export(__name__, Proof, prove)
