"""What the model is told. Any change to these words needs a new version of `llm` in `PLAY_VERSIONS`."""

from arena.games import IllegalMoveError
from arena.sdk import State
from arena_engines.llm.boards import picture_of
from arena_engines.llm.template import filled

_HOW_TO_ANSWER = """End your reply with a line of this form, where MOVE is exactly one of the legal moves:
Final answer: MOVE"""
DEFAULT_PROMPT = (
    """You are playing {{game}}. Choose the best move.

Rules:
{{rules}}
{{notation}}

Moves so far: {{history}}

{{board}}

{{player}}
{{labels}}
Legal moves: {{legal_moves}}

You may reason first. """
    + _HOW_TO_ANSWER
)
_MOST_HISTORY = 200


def prompt_for(state: State, template: str = DEFAULT_PROMPT) -> str:
    """Return the first message about a position."""
    game, legal, picture = state.game, state.legal_moves(), picture_of(state)
    name = game.title or game.name
    labels = [f"{move} = {label}" for move in legal if (label := label_of(state, move)) != move]
    values = {
        "game": f"{name} ({game.spec.partition(':')[2]})" if game.name == "openspiel" else name,
        "rules": "\n".join(map(str, game.rules())),
        "notation": game.notation,
        "player": _player(state, picture.pieces),
        "board": picture.text,
        "history": _history(state),
        "legal_moves": " ".join(legal),
        "labels": f"What the moves mean: {'; '.join(labels)}" if labels else "",
    }
    return filled(template, values)


def second_prompt(state: State, fault: str) -> str:
    """Return the message that asks again, after a reply with this fault."""
    return f"{fault}\nLegal moves: {' '.join(state.legal_moves())}\n{_HOW_TO_ANSWER}"


def trial_prompt(move: str) -> str:
    """Return a message that costs little to answer."""
    return f"This is a test of the connection.\nLegal moves: {move}\nReply only with: Final answer: {move}"


def label_of(state: State, move: str) -> str:
    return " ".join(str(state.label(move)).split()) or move


def _player(state: State, pieces: str) -> str:
    """Return who the model is, what each player holds, and what kind of move is due."""
    game, seat = state.game, state.to_move
    lines = [f"You are player {seat} of {game.seats}, and it is your move."]
    if pieces:
        lines[0] += f" Your pieces are {pieces[seat - 1]}."
    if game.name == "openspiel":
        lines[0] += f" OpenSpiel numbers players from 0, and calls you {vars(game)['players'][seat - 1]}."
    for holder, held in enumerate(state.holdings(), 1):
        lines.append(f"Player {holder}{' (you)' if holder == seat else ''} has: {held or 'nothing'}.")
    if status := state.status():
        lines.append(f"You must now: {status}.")
    return "\n".join(lines)


def _history(state: State) -> str:
    """Return the moves so far, each with its player, since a player may make several in a row."""
    past, told = state.game.start(), []
    try:
        for move in state.moves:
            label = label_of(past, move)
            told.append(f"P{past.to_move} {move}" + (f" ({label})" if label != move else ""))
            past.play(move)
    except IllegalMoveError:
        told = []
    if past.board_text() != state.board_text() or len(told) != len(state.moves):  # It began from a FEN.
        return ", ".join(["(earlier moves are not known)", *state.moves[-_MOST_HISTORY:]])
    earlier = [f"({len(told) - _MOST_HISTORY} earlier moves)"] if len(told) > _MOST_HISTORY else []
    return ", ".join(earlier + told[-_MOST_HISTORY:]) or "none"
