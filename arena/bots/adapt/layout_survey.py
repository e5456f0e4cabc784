"""This module tries the likely layouts on a network, and sums up what they show."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from arena.bots.adapt.layout_ranker import Examinee
from arena.errors import InputError
from arena.games import Game
from arena.sdk.layouts import AUTO, AXES, ROWS, Input, Layout
from arena.solver import book

_OTHER_SIDE = {"mine": "theirs", "first": "second", "theirs": "mine", "second": "first"}
_TURNS = ("turn", "ones-turn", "2turn-ones")
_PATTERNS = (
    *("A-B", "A_2B", "A+B", "A+B+empty", "A+empty+B", "empty+A+B", "A+B+ones", "A+B+zeros", "A+B+playable"),
    *(f"A+B+{turn}" for turn in _TURNS),
    *(f"A+B+{third}+{fourth}" for third in ("empty", "last") for fourth in ("ones", *_TURNS)),
)
"""These are the planes that are tried, with each side for A and the other for B."""
_SURE_NAMES = (["pettingzoo"], ["channels"])
"""An input that only one of these fits has a usual meaning, while one of one or three planes has several."""
_MOST_RIVALS = 2


class Tried(Struct, frozen=True):
    """This is a layout that was tried on a network."""

    options: dict[str, str]
    """The options that spell it out."""
    share: float | None = None
    """The share of the suite that the network got right with it, or None if the game has no suite."""


class Survey(Struct, frozen=True):
    """A survey holds what was learnt about the layout of a network's input."""

    refusal: str = ""
    """Why the model cannot play, in which case nothing else is known."""
    shape: str = ""
    names: tuple[str, ...] = ()
    """The named layouts that fit the input. If there is just one, it is the engine's default."""
    presumed: Tried | None = None
    """The layout that the user gave, or that the shape usually has, or None if there is neither."""
    is_refuted: bool = False
    """Whether the best layout does clearly better than the presumed one."""
    best: Tried | None = None
    """The layout that did best, or None if none beat chance or there is no suite."""
    rivals: tuple[Tried, ...] = ()
    """The first few layouts that play otherwise than the best, and are not clearly behind it."""
    swapped: Tried | None = None
    """The best layout with the opponent's discs first, if that did better still but proves nothing."""
    was_scored: bool = False
    """Whether the suite was set. It is not if the game has none, or if no likely layout fits."""
    names_action: bool = False
    """Whether the model answers with one action, and not with a value for each."""

    @property
    def proven(self) -> Tried | None:
        """The layout that the suite has singled out, or None if it has not."""
        return None if self.rivals else self.best

    @property
    def taken(self) -> Tried | None:
        """The layout to play with if the user gave none, or None if the user must be asked."""
        return self.presumed if self.presumed and not self.is_refuted else self.proven


def likely_layouts(port: Input) -> Iterator[Layout]:
    """Yield the layouts that networks are known to use and that fit this input, with the named ones first."""
    yield from filter(port.shape_for, port.board.named_layouts().values())
    for pattern in _PATTERNS:
        # A lone plane is the same whether it comes first or last.
        orders = AXES if "+" in pattern else AXES[::2]
        for one, other in _OTHER_SIDE.items():
            planes = pattern.replace("A", one).replace("B", other)
            yield from filter(
                port.shape_for, (Layout(planes, rows, axes) for rows in ROWS for axes in orders)
            )


def survey(network: Examinee, game: Game, planes: str = AUTO, rows: str = AUTO, axes: str = AUTO) -> Survey:
    """Try a network under the layout that these options give, and under the likely others.

    Raises `InputError` if the options do not fit the model or it cannot be run, and `UnfitError` if it fails.
    """
    port = network.input_for(game)
    found = _compared(network, game, port, planes, rows, axes)
    # A sound network may give NaN under a layout that is not its own.
    used = found.taken if planes == AUTO else found.presumed
    faults = [
        fault
        for layout, fault in network.faults.items()
        if not used or port.options_for(layout) == used.options
    ]
    if faults and all(faults):
        raise InputError(faults[0])
    return found


def _compared(network: Examinee, game: Game, port: Input, planes: str, rows: str, axes: str) -> Survey:
    from arena.bots.adapt.layout_scores import Scores

    found, presumed = Survey(shape=str(port), names=tuple(port.names())), None
    if planes != AUTO or port.names() in _SURE_NAMES:
        presumed = port.layout(planes, rows, axes)
        if axes == AUTO and not port.shape_for(presumed):
            raise InputError(
                f"its input, of shape {port}, does not have its axes in the order {presumed.axes}. "
                "Name their order with :axes=."
            )
        network.ranks("", presumed)
        found = structs.replace(
            found, presumed=Tried(port.options_for(presumed)), names_action=network.names_action
        )
    others = [
        layout
        for layout in likely_layouts(port)
        if planes != AUTO or (rows in (AUTO, layout.rows) and axes in (AUTO, layout.axes))
    ]
    if game.spec != book.GAME or not (layouts := list(dict.fromkeys(filter(None, [presumed, *others])))):
        return found
    scores = Scores(network.ranks, layouts)

    def tried(layout: Layout) -> Tried:
        return Tried(port.options_for(layout), scores.share(layout))

    found = structs.replace(
        found,
        presumed=tried(presumed) if presumed else None,
        was_scored=True,
        names_action=network.names_action,
    )
    if not scores.beats_chance():
        return found
    best, rivals = scores.best, scores.rivals()
    is_refuted = presumed is not None and scores.is_clearly_behind(presumed)
    if not scores.is_skilled():
        # A network that would rather block than win gets more right when its sides are swapped.
        is_refuted = is_refuted and presumed is not None and scores.is_clearly_behind(_swapped(presumed))
        if _comes_before(best, "theirs", "mine"):
            found = structs.replace(found, swapped=tried(best))
            best, rivals = _swapped(best), list(map(_swapped, rivals))
        elif _comes_before(best, "second", "first"):
            rivals.insert(0, _swapped(best))
    return structs.replace(
        found, is_refuted=is_refuted, best=tried(best), rivals=tuple(map(tried, rivals[:_MOST_RIVALS]))
    )


def _swapped(layout: Layout) -> Layout:
    """Return the layout that has each side's discs where this one has the other's."""
    return layout._replace(
        planes=re.sub("|".join(_OTHER_SIDE), lambda word: _OTHER_SIDE[word[0]], layout.planes)
    )


def _comes_before(layout: Layout, word: str, later: str) -> bool:
    return later in layout.planes.partition(word)[2]
