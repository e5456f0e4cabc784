"""A game's moves and its ending in words, for `arena show` and `arena play`."""

from collections.abc import Sequence

from rich.text import Text

from arena.cli.board import seat_label
from arena.model import Evaluation, Evidence
from arena.text import counted, printable, printable_lines

_LONGEST_MOVE = len("double:d")
_FORFEITS = {
    "illegal": "an illegal move",
    "time": "running out of time",
    "crash": "crashing",
    "memory": "using too much memory",
    "protocol": "breaking the protocol",
}


class Narrator:
    """`names` go by seat."""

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
        evidence = evidence or Evidence()
        for title, lines in (
            ("Last lines exchanged (> to the engine, < from it)", [*map(printable, evidence.lines)]),
            ("The end of its stderr", printable_lines(evidence.stderr).splitlines()),
        ):
            if lines:
                text.append(f"\n\n{title}:", "bold")
                text.append("".join(f"\n  {line}" for line in lines))
        return text


def time_taken(milliseconds: float | None) -> str:
    return "" if milliseconds is None else f"{milliseconds:>7,.1f} ms"


def search_summary(said: Evaluation | None) -> str:
    """From the engine's own point of view."""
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
