"""Reads what a UGI or UCI engine prints while it searches: its move, its evaluation and its table talk."""

import re

from arena.model import Evaluation
from arena.process.child import EngineFaultError

LONGEST_TALK = 200
"""The most characters of table talk that are kept for one move."""
_LINES_SEARCHED = 1000
_COUNT = re.compile(rb"\s(depth|nodes)\s+([-+]?[0-9]{1,20})(?!\S)")
_NUMBER = rb"[-+]?[0-9]{1,20}(?:\.[0-9]{0,30})?(?:e[-+]?[0-9]{1,3})?(?!\S)"
_SCORE = re.compile(
    rb"\sscore\s+(?:mate\s+([-+]?[0-9]{1,20})(?!\S)|(?:cp\s+)?(%b)(?:\s+value\s+(%b))?)" % (_NUMBER, _NUMBER)
)
_FREE_TEXT = re.compile(rb"\s(?:string|say)(?!\S)")
_LOWER_RANKED = re.compile(rb"\smultipv\s+(?!1(?!\S))\S")
_BOUND = re.compile(rb"\s(?:lower|upper)bound(?!\S)")
_TALK = re.compile(rb"^[ \t]*info[ \t]+say[ \t]+(.*)", re.MULTILINE)
_LARGEST = (1 << 63) - 1
_PLAIN_REPORT = re.compile(
    rb"info(?: (?:depth (\d{1,18})|nodes (\d{1,18})|score (?:cp (-?\d{1,18})|mate (-?\d{1,18}))"
    rb"|(?:seldepth|time|nps|hashfull|tbhits) \d+|multipv 1))+(?: pv(?: \S{1,4})*)? ?\r?\n(bestmove .*\n)"
).fullmatch
_FULL_REPORT = re.compile(
    rb"info depth (\d{1,18})(?: seldepth \d+)?(?: multipv 1)? score cp (-?\d{1,18})"
    rb"(?: time \d+)? nodes (\d{1,18})(?: (?:time|nps|hashfull|tbhits) \d+)*+"
    rb"(?: pv(?: \S{1,4})*+)? ?\r?\n"
).fullmatch
"""Matches an `info` line with a depth, a score and a node count, in the order that nearly every engine uses.
"""


def last_line(output: bytes) -> bytes:
    return output[output.rfind(b"\n", 0, -1) + 1 :]


def best_move(output: bytes) -> str:
    """Return the move in the `bestmove` line that ends `output`. Raise `EngineFaultError` if it has none."""
    words = last_line(output).replace(b"\0", b" ").partition(b"bestmove")[2].split(None, 1)
    if not words:
        raise EngineFaultError("protocol", "sent `bestmove` with no move")
    return words[0].decode(errors="replace")


def plain_report(output: bytes) -> tuple[Evaluation | None, bytes]:
    """Quickly read an output that is just one ordinary `info` line and a `bestmove` line.

    Return the evaluation and the `bestmove` line, or `(None, b"")` for any other output.
    """
    found = _PLAIN_REPORT(output)
    if found is None:
        return None, b""
    depth, nodes, score, mate, line = found.groups()
    if not (depth or nodes or score or mate):
        return None, line
    return Evaluation(
        int(depth) if depth else None,
        int(nodes) if nodes else None,
        int(score) if score else None,
        int(mate) if mate else None,
    ), line


def usual_report(output: bytes) -> tuple[Evaluation | None, bytes]:
    """Return the evaluation in `output`, and the rest of the output from `bestmove` on, for the fast path.

    Return `(None, b"")` if the output may hold table talk, or has no `bestmove` line after another line.
    """
    end = output.find(b"bestmove")
    start = output.rfind(b"\n", 0, end - 1) + 1
    if end <= 0 or output[end - 1] != 10 or b"say" in output:
        return None, b""
    # Earlier lines only fill in what the last leaves out.
    if found := _FULL_REPORT(output, start, end):
        depth, score, nodes = found.groups()
        return Evaluation(int(depth), int(nodes), int(score)), output[end:]
    return evaluation(output), output[end:]


def evaluation(output: bytes) -> Evaluation | None:
    """Return what the `info` lines of `output` report, or None if they report nothing.

    That is the last exact score of the best line, with its depth, and the latest count of nodes.
    """
    if plain := plain_report(output)[0]:
        return plain
    depth = nodes = score = mate = None
    for whole in reversed(output.rsplit(b"\n", _LINES_SEARCHED)[-_LINES_SEARCHED:]):
        line = _FREE_TEXT.split(whole, 1)[0]
        if not line.lstrip().startswith(b"info") or _LOWER_RANKED.search(line):
            continue
        counts = {key: _clamped(int(value)) for key, value in _COUNT.findall(line)}
        nodes = counts.get(b"nodes") if nodes is None else nodes
        depth = counts.get(b"depth") if depth is None else depth
        if score is None and mate is None and (found := _SCORE.search(line)) and not _BOUND.search(line):
            depth = counts.get(b"depth", depth)
            if found[1]:
                mate = _clamped(int(found[1]))
            else:
                score = _score(found[3] or found[2])
        if None not in (depth, nodes) and (score, mate) != (None, None):
            break
    said = Evaluation(depth, nodes, score, mate)
    return None if said == Evaluation() else said


def _clamped(number: int) -> int:
    return max(-_LARGEST, min(number, _LARGEST))


def _score(word: bytes) -> int | float:
    if word.lstrip(b"+-").isdigit():
        return _clamped(int(word))
    number = max(-_LARGEST, min(float(word), _LARGEST))
    return _clamped(int(number)) if number == int(number) else number


def table_talk(output: bytes) -> str:
    """Return what the `info say` lines of `output` said, as one short printable line."""
    if b"say" not in output:
        return ""
    words = b" ".join(_TALK.findall(output)).decode(errors="replace").split()
    return "".join(filter(str.isprintable, " ".join(words)))[:LONGEST_TALK].strip()
