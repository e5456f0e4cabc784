"""Positions drawn for the terminal. Colour adds nothing that the characters do not say."""

from rich.console import Console
from rich.text import Text

from arena.games import Game, GridGame, RoundFour, State
from arena.games.roundfour import NO_PIT, RINGS

_PIECES = "XOHS"
_COLOURS = ("bold bright_red", "bold bright_yellow", "bold bright_green", "bold bright_cyan")
_FRAME = "blue"
_MARGIN = "  "

_Cell = tuple[int, int]


class Screen:
    """Standard output, for text that is never read as markup and never wrapped."""

    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._encoding = self._console.encoding

    def print(self, *parts: str | Text | tuple[str, str], end: str = "\n") -> None:
        """Each part is plain or styled text, or a pair of text and style."""
        text = Text.assemble(*parts)
        text.plain = text.plain.encode(self._encoding, "replace").decode(self._encoding)
        self._console.print(text, end=end)


def piece(seat: int) -> Text:
    return Text(_PIECES[seat - 1], _COLOURS[seat - 1])


def seat_label(seat: int, name: str) -> Text:
    return Text.assemble(piece(seat), " ", name)


def legend(game: Game) -> str:
    """What the marks on the board mean."""
    if isinstance(game, RoundFour):
        return (
            "Holes joined by --- make a spoke. A turn moves a ring's top chips down the page.\n"
            "(.) empty pit   (X) chip in a pit   [O]X O covers X   > last move   * winning spoke"
        )
    return "[X] last move   *X* winning line"


def draw(state: State) -> Text:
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
    """A ring a column, and an angle a line, so that a spoke reads across."""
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
