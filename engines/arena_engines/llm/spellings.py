"""This module finds the one move that a short phrase names, such as `**Column D** (it blocks)`."""

import re
from collections import defaultdict

from arena.games import RoundFour, State
from arena_engines.llm.prompt import label_of

_LONGEST_PHRASE = 400
_LATEX = re.compile(r"\\(?:boxed|fbox|text\w*|math\w+|displaystyle)|\\[][()]")
_TAGS = re.compile(r"</?(?:b|i|em|strong|code|move|answer)>|<\|(?:begin|end)_of_box\|>", re.IGNORECASE)
_MARKS = re.compile(r"""[*`${}"“”‘’«»\u200b\ufe0f✅]|(?<!\w)[_']+|[_']+(?!\w)""")  # noqa: RUF001
_BRACKETED = re.compile(r"[(\[<] ?([^()\[\]<>]*?) ?[)\]>]\.?")
_OPENER = re.compile(
    r"(?:i['’](?:ll|d)|i|will|would|am going to|my|the|best|final|move|answer|action|is|play|choose|pick"  # noqa: RUF001
    r"|select|go with|(?:drop|place|put)(?: (?:a|my|the) (?:disc|piece|chip|stone))?|in|into|at|on)\b:? ?"
)
_PLACE = r"(?:column|col\.?|hole|cell|square|ring)"
_EXPLANATION = re.compile(r"[.,;:!](?: |$)|!| ?[—–]| [-(]| (?:because|since|as|which|to) ")  # noqa: RUF001
_DOUBT = re.compile(
    r"\?|\b(?:or|not|no|never|maybe|perhaps|either|unless|if|wait|actually|instead|illegal|full)\b|n't"
)
_OTHER_KIND = re.compile(
    r"\b(?:remov|tak(?:e|es|ing)\b.*\bout|pull|eject|withdraw|bottom|special|power|twice)"
)
"""These words may turn a column's name into another kind of move, such as a pop."""
_BLOCKED = re.compile(rf"\b(?:it|this|that|which) (?:blocks|stops|prevents) (?:{_PLACE} )?\w+")
"""A move that is named only as what the answer prevents is no second answer."""
_WORD = re.compile(r"\w+(?:[:'’]\w+)?")  # noqa: RUF001
_ARTICLE = re.compile(r"(?<!column )\ba (?!(?:is|or|and|would|wins|blocks|too|also|instead)\b)(?=\w)")


def plain(text: str) -> str:
    """Return one line without its Markdown, LaTeX and quotes."""
    text = _MARKS.sub("", _TAGS.sub("", _LATEX.sub("", text.replace("\\ ", " "))))
    return " ".join(text.split()).lstrip("#> ")


class Spellings:
    """The ways in which the legal moves of one position may be written."""

    def __init__(self, state: State) -> None:
        self._labels = {move: label_of(state, move) for move in state.legal_moves()}
        self.kinds = {move.partition(":")[0] for move in self._labels if ":" in move}
        """The words, such as `pop`, that make another move of a column's name."""
        self._has_rings = isinstance(state.game, RoundFour)
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for move, label in self._labels.items():
            both = (f"{move} ({label})", f"{label} ({move})", f"{move} = {label}", f"{move}: {label}")
            for spelling in (label, *both) if label != move else ():
                self._exact[spelling].add(move)
                self._loose[_folded(plain(spelling))].add(move)
        # The model is asked for the move itself, so that comes before another move's label.
        for move in self._labels:
            self._exact[move], self._loose[move] = {move}, {move}

    def move_in(self, phrase: str, *, may_explain: bool = True) -> str:
        """Return the legal move that the phrase gives as its choice, or "" unless that is beyond doubt."""
        if len(phrase) > _LONGEST_PHRASE:
            return ""
        for text in (phrase.strip(), phrase.strip().rstrip(".").strip("*`\"' "), plain(phrase)):
            if len(moves := self._exact.get(text, ())) == 1:
                return min(moves)
        text = self._joined(plain(phrase))
        while True:
            ends = [found.start() for found in _EXPLANATION.finditer(text)] if may_explain else []
            for end in (len(text), len(text.rstrip(".!")), *reversed(ends)):
                if move := self._named(text[:end]):
                    return "" if self._casts_doubt(text[end:], move) else move
            if not (opener := _OPENER.match(text)):
                return ""
            text = text[opener.end() :]

    def mentions_another(self, text: str, move: str) -> bool:
        """Return whether prose names any legal move but this one."""
        text = self._joined(plain(text))
        words = set(_WORD.findall(_ARTICLE.sub("", text))) - {"i"}
        return any(
            move not in moves and (spelling in words or (not _WORD.fullmatch(spelling) and spelling in text))
            for spelling, moves in self._loose.items()
        )

    def _joined(self, text: str) -> str:
        """Return the text in lower case, with a phrase such as `pop column d` written as `pop:d`."""
        text = _folded(text)
        if text in self._loose:
            return text
        for kind in self.kinds:
            between = rf"(?: ?[:_-] ?| )(?:(?:from|in|into|on|at) )?(?:the )?(?:{_PLACE} )?"
            text = re.sub(rf"\b{re.escape(kind)}(?:{between}(\w+)\b| ?\((\w+)\))", rf"{kind}:\1\2", text)
        return re.sub(r"\bring ([a-d]),? hole (\d+)", r"\1\2", text) if self._has_rings else text

    def _named(self, text: str) -> str:
        text = found[1] if text not in self._loose and (found := _BRACKETED.fullmatch(text)) else text
        name = text if text in self._loose else re.sub(rf"^{_PLACE}:? | column$", "", text)
        if len(moves := self._loose.get(name, ())) != 1:
            return ""
        move = min(moves)
        # The number of an action that has a label need not be that of a column.
        return "" if name != text and name.isdigit() and self._labels[move] != name else move

    def _casts_doubt(self, rest: str, move: str) -> bool:
        """Return whether the words after a move might take it back, add another, or change its kind."""
        kinds = self.kinds - {move.partition(":")[0]}
        is_list = re.fullmatch(r"[,;] \w{1,2}\.?| to \w{1,2}\.?", rest)
        has_kind = any(re.search(rf"\b{re.escape(kind)}", rest) for kind in kinds)
        has_kind |= bool(kinds and ":" not in move and _OTHER_KIND.search(rest))
        offers_another = self.mentions_another(_BLOCKED.sub("", rest), move)
        return bool(is_list or has_kind or _DOUBT.search(rest) or offers_another)


def _folded(text: str) -> str:
    return re.sub(r"(?<=\d), (?=\d)", ",", text.lower())
