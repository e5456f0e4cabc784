"""This module guesses what to pass for each parameter, from its name and from how the project calls it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from arena.sdk.search.project import Call, snake
from arena.sdk.search.scope import Scope

_Item = TypeVar("_Item")
_ROLES = {
    "alpha": r"^(alpha|a|alfa)$",
    "beta": r"^beta$",
    "width": r"^(n_?|num_|number_of_|nb_)?(cols?|columns|w|width|ncols)(_count|_num)?$|"
    r"^(board|grid)_(width|cols)$|^column_count$",
    "height": r"^(n_?|num_|number_of_|nb_)?(rows|h|height|nrows)(_count|_num)?$|"
    r"^(board|grid)_(height|rows)$|^row_count$",
    "line": r"in_?a_?row|connect|win_?(len|cond|count)|to_win|^n_in|streak",
    "played": r"(move|turn|piece)s?_?(count|number|num|made|played)|^(num|n)_(moves|turns)",
    "previous": r"^(last|prev|previous)_?(move|col|action)",
    "history": r"history|^(past|previous|played)_moves$",
    "starts": r"(goes|go|is|plays?|moves?|am)_?first|^first(_?player)?$|^starts$",
    "time left": r"(time|seconds|ms)_?(left|remaining)|remaining",
    "mask": r"mask",
    "free": r"valid|legal|available|possible|^(moves|actions)$",
    "depth": r"depth|plies|^ply$|^[dk]$|level|ahead|^steps$|difficulty|profund|profondeur|tiefe|horizon",
    "time": r"time|seconds|secs|duration|^ms$|_ms$",
    "iterations": r"iter|sims|simul|rollouts|playouts|budget|samples|trials|^num_|^n_|^n$",
    "exploration": r"explor|^c$|puct|^c_",
    "flag": r"maxim|minim|^(is_?)?(max|min)(_|$)|^is_|^my_turn|^ai_turn|_is_",
    "screen": r"^(master|screen|window|win|canvas|surface|app|ui|frame|parent_window|font)$",
    "quiet": r"verbose|debug|print|show|explain|gui|render|train|display|log",
    "prunes": r"prun|alpha_?beta",
    "greedy": r"^(eps|epsilon|temp|temperature)$",
    "other": r"opp|enemy|human|other|rival|user|advers|^min_",
    "board": r"board|grid|state|game|^pos|node|^root|^obs|rack|field|matrix|^table|cells|^env|^[bsg]$|brd|"
    r"tabul|tabler|plateau|^gs$|brett|^rules$",
    "me": r"player|piece|colou?r|mark|token|symbol|side|turn|(^|_)id$|dis[ck]|chip|coin|team|letter|^ai|"
    r"^me$|agent|number|^num$|^p$|stone|who|joueur|jugador|jogador|spieler",
    "name": r"name",
}
"""A parameter has the first of these roles whose pattern is found in its name."""
_PLAIN = {
    "alpha": ["-math.inf"],
    "beta": ["math.inf"],
    "width": ["7"],
    "height": ["6"],
    "line": ["4"],
    "played": ["len(state.moves)"],
    "previous": ['"abcdefg".index(state.moves[-1]) if state.moves else None'],
    "mask": ['np.array([move in state.legal_moves() for move in "abcdefg"])'],
    "free": ['["abcdefg".index(move) for move in state.legal_moves()]'],
    "screen": ["Inert()"],
    "history": ['["abcdefg".index(move) for move in state.moves]'],
    "starts": ["turn.seat == 1"],
    "time left": ["60000"],  # This is plenty in seconds or in milliseconds, and the bot has no clock.
    "quiet": ["False"],
    "prunes": ["True"],
    "greedy": ["0"],
    "me": ["me"],
    "other": ["other"],
    "name": ['"arena"'],
}
_FOLLOW_THE_POSITION = ("board", "me", "other", "played", "free", "history", "starts")
"""A parameter in one of these roles is passed even if it has a default."""
UNSURE_SIDE = "(me or me)"
"""This stands in a guess for the bot's own side, where the parameter may as well mean something else."""
_AMBIGUOUS = re.compile(r"turn|number|num|id|p|agent|ai")
_IS_A_PART = re.compile("model|net|classif|policy|weights|table|config|args|device", re.IGNORECASE)
USUAL_DEPTH = 4


class Argument(NamedTuple):
    """An argument is the source of one value to pass, with any option of the adapter that it reads."""

    source: str
    """The source is empty if the parameter is to keep its default."""
    options: tuple[tuple[str, int], ...] = ()
    """The name and default of each option that `source` reads."""
    made_up: tuple[str, ...] = ()
    """The parameters whose values in `source` are mere guesses, since neither name nor use shows their
    meaning.
    """
    unsure: tuple[str, ...] = ()
    """The parameters that are given `UNSURE_SIDE`."""


def role_of(parameter: inspect.Parameter) -> str:
    """Return what a parameter seems to be for, as a key of `_ROLES`, or "" if its name does not tell."""
    name = snake(parameter.name).strip("_")
    role = next((role for role, pattern in _ROLES.items() if re.search(pattern, name)), "")
    is_switch = isinstance(parameter.default, bool) or parameter.annotation in (bool, "bool")
    if is_switch and role not in ("quiet", "prunes", "starts"):
        return "flag" if role in ("flag", "me") else ""
    return "" if role == "board" and re.search("size|shape|mode|path|file|type|id$", name) else role


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """List the named parameters of a function or a class, without `self`."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    starred = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [each for each in found if each.kind not in starred and each.name != "self"]


def best_first(choices: Sequence[Sequence[_Item]]) -> Iterator[tuple[_Item, ...]]:
    """Yield each way to take one item from every list, in order of the sum of the items' places."""
    start = (0,) * len(choices)
    waiting, seen = [(0, start)] if all(choices) else [], {start}
    while waiting:
        cost, places = heappop(waiting)
        yield tuple(items[place] for items, place in zip(choices, places))
        for index, items in enumerate(choices):
            later = (*places[:index], places[index] + 1, *places[index + 1 :])
            if later[index] < len(items) and later not in seen:
                seen.add(later)
                heappush(waiting, (cost + 1, later))


class Arguments:
    """This writes the calls of a project's functions and classes, with guessed arguments.

    `known` gives the sources to try for a role, such as `board`, in place of the usual ones.
    """

    def __init__(self, scope: Scope, known: Mapping[str, Sequence[str]], *, nested: bool = False) -> None:
        self._scope, self._known, self._nested = scope, known, nested

    def calls(
        self, target: str, function: Callable[..., Any], most: int, within: Call | None = None
    ) -> list[Argument]:
        """Write up to `most` calls of `function`, whose source is `target`, the likeliest first."""
        parameters, name = parameters_of(function), target.rpartition(".")[2]
        roles = [role_of(each) for each in parameters]
        if within and roles[:1] == [""] and "board" not in roles:
            roles[0] = "board"
        if "beta" not in roles and "alpha" in roles and "b" in (names := [each.name for each in parameters]):
            roles[names.index("b")] = "beta"
        choices = [
            self._choices(each, role, self._scope.project.passed_to(name, place, each.name, within), roles)
            for place, (each, role) in enumerate(zip(parameters, roles))
        ]
        return [_write(target, parameters, chosen) for chosen in islice(best_first(choices), most)]

    def _choices(
        self, parameter: inspect.Parameter, role: str, passed: list[str], roles: list[str]
    ) -> list[Argument]:
        """List the arguments to try for one parameter.

        `passed` has the constants that the project gives it.
        """
        has_default = parameter.default is not parameter.empty
        if role in ("me", "other") and passed[:1] in (["True"], ["False"]):
            role = "flag"
        if role in ("depth", "iterations"):
            return _efforts(role, parameter.default, passed)
        if not (role or has_default):
            return self._unknown(parameter, passed)
        sources = self._sources(parameter, role, passed, roles)
        if role == "me" and _AMBIGUOUS.fullmatch(snake(parameter.name)):
            sources = [UNSURE_SIDE if each == "me" else each for each in sources]
            # Beside a parameter for the side, `turn` counts the moves.
            sources = _PLAIN["played"] if parameter.name == "turn" and roles.count("me") > 1 else sources
        return [Argument(source) for source in dict.fromkeys(sources) if source or has_default]

    def _sources(
        self, parameter: inspect.Parameter, role: str, passed: list[str], roles: list[str]
    ) -> list[str]:
        """List the sources to try for a parameter that has a role or a default. "" keeps the default."""
        default, has_default = parameter.default, parameter.default is not parameter.empty
        if role == "flag":
            return ["", *passed, "True", "False", "turn.seat == 1", "turn.seat == 2"]
        if role == "board":
            return self._boards(parameter, has_default, is_alone=roles.count("board") == 1)
        if (
            role in ("width", "height", "line", "quiet", "greedy")
            and default
            and repr(default) != _PLAIN[role][0]
        ):
            return _PLAIN[role]
        if has_default and role not in _FOLLOW_THE_POSITION:
            return ["", *(self._objects(parameter)[:1] if default is None else [])]
        if role == "time":
            return passed[:1] or ["1000" if re.search("ms$|milli", parameter.name.lower()) else "1"]
        if role == "exploration":
            return passed[:1] or ["1.4"]
        # In a search, a parameter called `player` may be the flag that says whose turn it is.
        may_be_a_flag = role == "me" and "depth" in roles and "flag" not in roles
        return [*self._known.get(role, _PLAIN[role]), "", *(["True"] if may_be_a_flag else [])]

    def _unknown(self, parameter: inspect.Parameter, passed: list[str]) -> list[Argument]:
        """List the arguments to try for a parameter whose name does not tell what it is for."""
        arguments = [Argument(each) for each in (*passed[:3], *self._objects(parameter))]
        is_plain = parameter.annotation in (parameter.empty, int, "int") and not _IS_A_PART.search(
            parameter.name
        )
        if is_plain:
            arguments.append(Argument(self._known["me"][-1] if "me" in self._known else UNSURE_SIDE))
        guesses = ("None", "True", "4") if is_plain else ("None",)
        return [*arguments, *(Argument(each, made_up=(parameter.name,)) for each in guesses)][:5]

    def _boards(self, parameter: inspect.Parameter, has_default: bool, *, is_alone: bool) -> list[str]:
        boards, name = list(self._known.get("board", ())), snake(parameter.name)
        if re.search("board|grid", name) and not is_alone:
            boards.reverse()  # Beside a game, the board is more likely to be that game's own grid.
        objects = self._objects(parameter)
        # A parameter such as `game` or `env` may take the rules alone, and `node` a wrapper of the board.
        is_wrapper = re.search("node|root", name) or (
            parameter.default is None and re.search("env|rules", name)
        )
        sources = [*objects, *boards] if is_wrapper else [*boards, *objects[:1]]
        if has_default and not (is_alone or is_wrapper):
            return ["", *sources]
        # The `root` of a class that draws is its window.
        return [*sources, *([""] if has_default else []), *(["Inert()"] if name == "root" else [])] or [
            "None"
        ]

    def _objects(self, parameter: inspect.Parameter) -> list[str]:
        """List the sources of the project's own objects and functions that a parameter's name or type
        suggests.
        """
        if self._nested:
            return []
        name = snake(parameter.name).replace("_", "")
        annotation = str(getattr(parameter.annotation, "__name__", parameter.annotation))
        word = (
            "game|conn?ect|env|c4"
            if re.fullmatch("game|env(ironment)?|rules", name)
            else re.escape(name.replace("root", "node")[:6])
        )
        nested, found = Arguments(self._scope, self._known, nested=True), []
        for source, each in self._scope.classes.items():
            if re.search(rf"\b{each.__name__}\b", annotation) or (
                len(name) > 2 and re.search(word, each.__name__.lower())
            ):
                found += [call.source for call in nested.calls(source, each, 1) if not call.options]
        for key, value in vars(self._scope.bot).items():
            is_a_judge = re.search("eval|heur|scor", name) and re.search("eval|heur|scor", key.lower())
            is_settings = isinstance(value, dict) and snake(key).replace("_", "").endswith(name)
            if (is_a_judge and inspect.isfunction(value)) or is_settings:
                found.append(f"bot.{key}")
        return found[:3]


def _efforts(role: str, default: Any, passed: list[str]) -> list[Argument]:
    """List the arguments for a depth or a number of iterations, which the adapter offers as an option."""
    own = [int(each) for each in passed if each.isdigit()]
    if default is not inspect.Parameter.empty:
        if type(default) is not int:
            return [Argument("")]
        own = [default] if default > 1 or not own else own
    elif passed and not own:
        return [Argument(each) for each in passed[:3]]  # A level may be a word, such as "hard".
    if role == "iterations":
        return [
            Argument(
                'turn.nodes or turn.options["Iterations"]', (("Iterations", max(own, default=1000) or 1000),)
            )
        ]
    depth = next((each for each in own if 1 < each <= 12), USUAL_DEPTH)
    limit = Argument('turn.depth or turn.options["Depth"]', (("Depth", depth),))
    # Some searches count up from where they start, and some know their root only by its exact depth.
    fixed = [Argument(str(each)) for each in own[:1] or [0]]
    return (
        [*fixed, limit]
        if own and own[0] <= 1 and default is inspect.Parameter.empty and own[0] == 0
        else [limit, *fixed]
    )


def _write(target: str, parameters: Sequence[inspect.Parameter], chosen: Sequence[Argument]) -> Argument:
    words, by_keyword = [], False
    for parameter, argument in zip(parameters, chosen):
        by_keyword = by_keyword or not argument.source or parameter.kind is parameter.KEYWORD_ONLY
        if argument.source:
            words.append(f"{parameter.name}={argument.source}" if by_keyword else argument.source)
    return Argument(
        f"{target}({', '.join(words)})",
        tuple(pair for each in chosen for pair in each.options),
        tuple(name for each in chosen for name in each.made_up),
        tuple(parameter.name for parameter, each in zip(parameters, chosen) if each.source == UNSURE_SIDE),
    )
