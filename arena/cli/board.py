"""Draws positions, moves and endings for the terminal. Colour adds nothing that the characters do not say."""

from collections.abc import Sequence

from rich.text import Text

from arena.games import Game, GridGame, RoundFour, State
from arena.games.roundfour import NO_PIT, RINGS
from arena.model import Evaluation, Evidence
from arena.text import counted, printable, printable_lines

_PIECES = "XOHS"
_COLOURS = ("bold bright_red", "bold bright_yellow", "bold bright_green", "bold bright_cyan")
_FRAME = "blue"
_MARGIN = "  "

_Cell = tuple[int, int]
_LONGEST_MOVE = len("double:d")
_FORFEITS = {
    "illegal": "an illegal move",
    "time": "running out of time",
    "crash": "crashing",
    "memory": "using too much memory",
    "protocol": "breaking the protocol",
}


def piece(seat: int) -> Text:
    return Text(_PIECES[seat - 1], _COLOURS[seat - 1])


def seat_label(seat: int, name: str) -> Text:
    return Text.assemble(piece(seat), " ", name)


def legend(game: Game) -> str:
    """Return the lines that explain the marks on this game's board."""
    if isinstance(game, RoundFour):
        return (
            "Holes joined by --- make a spoke. A turn moves a ring's top chips down the page.\n"
            "(.) empty pit   (X) chip in a pit   [O]X O covers X   > last move   * winning spoke"
        )
    return "[X] last move   *X* winning line"


def draw(state: State) -> Text:
    """Return a picture of the position, with the last move and any winning line marked."""
    rows = state.board_text().split("/")
    marks = dict.fromkeys(state.last_cells(), "last") | dict.fromkeys(state.winning_cells(), "won")
    if isinstance(state.game, RoundFour):
        lines = _rings(state.game, rows, marks)
    else:
        lines = _grid(state.game, rows, marks)
    if holdings := state.holdings():
        lines.append(Text("   ").join(seat_label(seat, held) for seat, held in enumerate(holdings, 1)))
    for line in lines:
        line.rstrip()
    return Text("\n").join(Text(_MARGIN) + line for line in lines)


def _occupant(cell: str, mark: str = "") -> Text:
    if not cell.isdigit():
        return Text(cell, "dim")
    text = piece(int(cell))
    if mark == "won":
        text.stylize("reverse")
    return text


def _grid(game: Game, rows: list[str], marks: dict[_Cell, str]) -> list[Text]:
    lines = []
    for row, cells in enumerate(rows):
        line = Text.assemble(("|", _FRAME))
        for column, cell in enumerate(cells):
            mark = marks.get((row, column), "")
            left, right = {"last": ("[", "]"), "won": ("*", "*")}.get(mark, (" ", " "))
            line += Text.assemble(left, _occupant(cell, mark), right)
        lines.append(line + Text("|", _FRAME))
    if isinstance(game, GridGame):
        lines.append(Text(f"+{'---' * game.width}+", _FRAME))
        lines.append(Text("  " + "  ".join(game.columns)))
    return lines


def _rings(game: RoundFour, rows: list[str], marks: dict[_Cell, str]) -> list[Text]:
    """Return the lines of a Round Four board, with a column for each ring, so that a spoke reads across."""
    spokes = len(game.spokes)
    steps = [len(ring) // spokes for ring in game.depths]
    height = max(steps)
    lines = [Text() for _ in range(spokes * height)]
    for ring, step in enumerate(steps):
        holes = {hole * height // step: hole for hole in range(step * spokes)}
        for at, line in enumerate(lines):
            entry = Text()
            if (hole := holes.get(at)) is not None:
                top, pit = rows[ring][hole], rows[len(RINGS) + ring][hole]
                entry = _hole(f"{RINGS[ring]}{hole + 1}", top, pit, marks.get((ring, hole), ""))
            entry.align("left", len(">d16 [O]X"))
            line.append_text(entry)
            line.append(" --- " if at % height == 0 and ring < len(RINGS) - 1 else "     ", _FRAME)
    return lines


def _hole(name: str, top: str, pit: str, mark: str) -> Text:
    label = {"last": ">", "won": "*"}.get(mark, " ") + f"{name:<4}"
    if pit == NO_PIT:
        return Text.assemble(label, " ", _occupant(top, mark))
    if top == ".":
        return Text.assemble(label, ("(", _FRAME), _occupant(pit, mark), (")", _FRAME))
    covered = Text(_PIECES[int(pit) - 1], "dim")
    return Text.assemble(label, ("[", _FRAME), _occupant(top, mark), ("]", _FRAME), covered)


class Narrator:
    """Words the lines that tell of one game. `names` has the players' names in the order of their seats."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [printable(name, 80) for name in names]

    def seat(self, seat: int) -> Text:
        return seat_label(seat, self._names[seat - 1])

    def seating(self) -> Text:
        seats = range(1, len(self._names) + 1)
        return Text("   ").join(Text.assemble(f"{seat}: ", self.seat(seat)) for seat in seats)

    def move(self, ply: int, seat: int, move: str, *remarks: str) -> Text:
        mover = self.seat(seat)
        mover.align("left", max(Text(name).cell_len for name in self._names) + 2)
        line = Text.assemble(f"{ply:>3}. ", mover, "  ", (f"{printable(move):<{_LONGEST_MOVE}}", "bold"))
        line.append("  " + "  ".join(filter(None, remarks)))
        line.rstrip()
        return line

    def talk(self, seat: int, text: str) -> Text:
        return Text.assemble("     ", self.seat(seat), " says: ", (printable(text), "italic"))

    def result(self, scores: Sequence[float], moves: int) -> Text:
        after = f" after {counted(moves, 'move')}."
        if 1 in scores:
            return Text.assemble(self.seat(scores.index(1) + 1), " wins", after)
        return Text(f"A draw{after}")

    def forfeit(self, culprit: int, end: str, detail: str, evidence: Evidence | None) -> Text:
        text = Text.assemble(self.seat(culprit), f" forfeits by {_FORFEITS.get(end, printable(end))}")
        text.append(f": {printable(detail).rstrip('.')}." if detail else ".")
        if evidence and (lines := evidence.excerpt(0)):
            text.append("\n\n" + printable_lines("\n".join(lines)))
        return text


def time_taken(milliseconds: float | None) -> str:
    """Return a move's time as it is shown beside the move, or "" if the move was not timed."""
    return "" if milliseconds is None else f"{milliseconds:>7,.1f} ms"


def search_summary(said: Evaluation | None) -> str:
    """Return what an engine reported of its search, such as "score +12, depth 6".

    The score is from the engine's own point of view.
    """
    if said is None:
        return ""
    parts = []
    if said.mate is not None:
        parts.append(f"{'wins' if said.mate > 0 else 'loses'} in {abs(said.mate)}")
    elif said.score is not None:
        parts.append(f"score {said.score:+}")
    if said.depth is not None:
        parts.append(f"depth {said.depth}")
    if said.nodes is not None:
        parts.append(counted(said.nodes, "node"))
    return ", ".join(parts)
