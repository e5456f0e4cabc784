"""Reading what a UGI or UCI engine prints while it searches."""

import re

from arena.model import Evaluation
from arena.process.faults import EngineFaultError

LONGEST_TALK = 200
_LINES_SEARCHED = 50
_FIELD = re.compile(rb"\s(depth|nodes|score(?:\s+cp)?|score\s+mate)\s+([-+]?[0-9]{1,20})(?!\S)")
_FREE_TEXT = re.compile(rb"\s(?:string|say)(?!\S)")
_LOWER_RANKED = re.compile(rb"\smultipv\s+(?!1(?!\S))")
_TALK = re.compile(rb"^[ \t]*info[ \t]+say[ \t]+(.*)", re.MULTILINE)
_LARGEST = (1 << 63) - 1
_PLAIN_REPORT = re.compile(
    rb"info(?: (?:depth (\d{1,18})|nodes (\d{1,18})|score (?:cp (-?\d{1,18})|mate (-?\d{1,18}))"
    rb"|(?:seldepth|time|nps|hashfull|tbhits) \d+|multipv 1))+(?: pv(?: \S{1,4})*)? ?\r?\n(bestmove .*\n)"
).fullmatch


def last_line(output: bytes) -> bytes:
    return output[output.rfind(b"\n", 0, -1) + 1 :]


def best_move(output: bytes) -> str:
    """The move in the `bestmove` line that ends `output`."""
    words = last_line(output).replace(b"\0", b" ").partition(b"bestmove")[2].split(None, 1)
    if not words:
        raise EngineFaultError("protocol", "sent `bestmove` with no move")
    return words[0].decode(errors="replace")


def plain_report(output: bytes) -> tuple[Evaluation | None, bytes]:
    """A quick reading of one ordinary `info` line and a `bestmove` line, which is empty for other output."""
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


def evaluation(output: bytes) -> Evaluation | None:
    """The latest depth, node count and score in the `info` lines of `output`."""
    if plain := plain_report(output)[0]:
        return plain
    found: dict[str, int] = {}
    for line in reversed(output.rsplit(b"\n", _LINES_SEARCHED)[-_LINES_SEARCHED:]):
        if not line.lstrip().startswith(b"info") or _LOWER_RANKED.search(line):
            continue
        for key, value in _FIELD.findall(_FREE_TEXT.split(line, 1)[0]):
            name = "mate" if key.endswith(b"mate") else key[:5].decode()
            if not (name in ("score", "mate") and ("score" in found or "mate" in found)):
                found.setdefault(name, max(-_LARGEST, min(int(value), _LARGEST)))
        if len(found) == 3:
            break
    return Evaluation(**found) if found else None


def table_talk(output: bytes) -> str:
    """What the `info say` lines of `output` said, as one short printable line."""
    if b"say" not in output:
        return ""
    words = b" ".join(_TALK.findall(output)).decode(errors="replace").split()
    return "".join(filter(str.isprintable, " ".join(words)))[:LONGEST_TALK].strip()
