"""Reading games from lines of JSON, as `arena export` writes them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from arena.model import Evaluation, MoveLog, Talk
from arena.model.grade import Grade, Grades
from arena.store import schema
from arena.store.imports.reading import ImportedGame, UnreadableError, shares

_Moves = list[str | int] | str | int | None


class _Line(msgspec.Struct, gc=False):
    players: tuple[str | int, ...]
    scores: tuple[float, ...] | None
    id: int | str | None = None
    game: str | None = None
    round: int | float | str | None = None
    opening: _Moves = None
    moves: _Moves = None
    end: str | None = None
    culprit: int | None = None
    detail: str | None = None
    late_ms: float | None = None
    versions: tuple[str | None, ...] | None = None
    times_ms: schema.Times | None = None
    evals: list[Evaluation | None] | None = None
    talk: tuple[Talk, ...] | None = None
    logs: tuple[MoveLog, ...] | None = None
    grades: Grades | None = None
    critical: list[bool | None] | None = None
    held: tuple[str, ...] | None = None
    private: object = False


_decode = msgspec.json.Decoder(_Line, strict=False).decode
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


def _parse_line(text: str) -> _Line:
    try:
        return _decode(text)
    except msgspec.ValidationError:
        fields = {key.strip().casefold(): value for key, value in _decode_object(text).items()}
        return msgspec.convert(fields, _Line, strict=False)


def _text(value: Sequence[str | int] | float | None) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value)


def _grades(line: _Line) -> Grades | None:
    if not line.grades or not line.critical or len(line.grades) != len(line.critical):
        return line.grades
    mistakes = [index for index, grade in enumerate(line.grades) if grade and grade.loss > 0]
    held = dict.fromkeys(mistakes[-1:], line.held or ())
    return [
        grade and Grade(grade.before, grade.after, critical, held.get(index, ()), grade.seat)
        for index, (grade, critical) in enumerate(zip(line.grades, line.critical, strict=True))
    ]


def _logs(line: _Line) -> tuple[MoveLog, ...]:
    for log in line.logs or ():
        if not (0 < log.seat <= len(line.players) and 0 < log.ply < 1e18 and log.has_possible_counts):
            raise ValueError("one of its 'logs' belongs to no move, or has an impossible count")
    return line.logs or ()


def _read_game(number: int, text: str) -> ImportedGame:
    line = _parse_line(text)
    versions = tuple(version or "" for version in line.versions or ())
    # A long row of digits in a log is no evaluation.
    numbers = schema.encode(line.evals).decode() if line.logs else text
    return ImportedGame(
        line=number,
        # Only a run's own names, which come with versions, can be trusted to mean their spaces.
        players=tuple(str(name) if versions else str(name).strip() for name in line.players),
        scores=None if line.scores is None else shares(line.scores),
        id=_text(line.id),
        game=line.game or "",
        round=_text(line.round),
        opening=_text(line.opening),
        moves=_text(line.moves) if isinstance(line.moves, list | str) else None,
        end=line.end or "",
        culprit=_text(line.culprit),
        detail=line.detail or "",
        late_ms=line.late_ms,
        versions=versions,
        times_ms=line.times_ms,
        evals=None if schema.has_huge_number(numbers) else line.evals,
        talk=line.talk or (),
        logs=_logs(line),
        grades=_grades(line),
        is_private=line.private is True,
    )


def read_jsonl(lines: Iterable[str]) -> Iterator[ImportedGame]:
    for number, line in enumerate(lines, 1):
        # A JSON array with one object on each line is read too.
        text = line.strip().removeprefix("[").removesuffix("]").removesuffix(",")
        if not text or text.startswith(("#", "//", "```")):
            continue
        try:
            yield _read_game(number, text)
        except msgspec.ValidationError as error:
            raise UnreadableError(number, re.sub(r"`(\$\.)?", "'", str(error))) from None
        except (msgspec.DecodeError, RecursionError):
            raise UnreadableError(
                number, "it is not one whole JSON object. Each game needs a line of its own"
            ) from None
        except ValueError as error:
            raise UnreadableError(number, error) from None
