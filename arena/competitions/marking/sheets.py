"""This module writes the teacher's two tables: everybody's marks, and what became of every file."""

import csv
import io
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from arena.competitions.marking.marks import Mark
from arena.model.people import Enrolment, Work, label_of
from arena.store.escaping import to_cell


def marks_csv(marks: Sequence[Mark], opponents: Sequence[str]) -> bytes:
    """Return the content of marks.csv, with a row for each person and a score for each of `opponents`."""
    headings = list(dict.fromkeys(heading for mark in marks for heading in mark.person.ids))
    ours = ["status", "passed", *opponents, "close", "games", "forfeits", "reason", "mark", "submission"]
    rows = [["name", *headings, *ours]]
    for mark in marks:
        rows.append(
            [
                mark.name,
                *(mark.person.ids.get(heading, "") for heading in headings),
                mark.status,
                mark.passed_text,
                *([bar.score for bar in mark.bars] or [""] * len(opponents)),
                mark.close,
                str(sum(bar.games for bar in mark.bars)),
                str(sum(len(bar.forfeits) for bar in mark.bars)),
                mark.reason.partition("\n")[0],
                "" if mark.points is None else f"{mark.points:.15g}",
                _called(mark.work) if mark.work else "",
            ]
        )
    return _as_csv(rows)


def files_csv(enrolment: Enrolment) -> bytes:
    """Return a CSV table with a row for each handed-in file: whose it is, and what became of it."""
    owners = defaultdict[str, list[str]](list)
    for person in enrolment.people:
        is_known = person.lines or not enrolment.roster
        owners[person.work].append(
            label_of(person.name, person.ids) if is_known else f"{person.name} (unmatched)"
        )
    rows = [
        [source, file.path, "", "", file.fate, file.reason]
        for source, files in enrolment.strays.items()
        for file in files
    ]
    latest = {work.key: work for work in enrolment.works}
    for work in (*enrolment.works, *enrolment.replaced):
        later = os.path.basename(latest[work.key].source) if work.key in latest else ""
        for file in work.files:
            fate = (
                [file.fate, file.reason]
                if work is latest.get(work.key)
                else ["superseded", f"by the work in {later}"]
            )
            rows.append([work.source, file.path, _called(work), "; ".join(sorted(owners[work.key])), *fate])
    return _as_csv([["source", "file", "submission", "person", "fate", "reason"], *sorted(rows)])


def _called(work: Work) -> str:
    numbers = [author.number for author in work.authors if author.number]
    return f"{work.name} ({work.site} {numbers[0]})" if numbers else work.name


def _as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows([map(to_cell, row) for row in rows])
    # Without a byte order mark, Excel reads names in a local code page.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")
