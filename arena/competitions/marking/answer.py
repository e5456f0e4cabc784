"""A marking's answer is its table of marks, and its handouts are the teacher's files and the feedback."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.analysis.answer import Answer, Handouts
from arena.competitions.marking.marks import Mark, bars_of, compute_marks
from arena.competitions.marking.plan import marked_bots
from arena.competitions.presenter import Presenter
from arena.games import load_game
from arena.model.kinds import Marking
from arena.model.people import label_of
from arena.solver import is_solvable

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class MarkingPresenter(Presenter[Marking]):
    def answer(self, results: "Results", standings: "Standings") -> Answer:
        marks, opponents = self._marks(results), self._opponents
        namesakes = Counter(mark.name for mark in marks)
        table = [["Name", "Status", "Mark", "Passed", *opponents, "Close"]]
        for mark in marks:
            name = label_of(mark.name, mark.person.ids) if namesakes[mark.name] > 1 else mark.name
            points = "" if mark.points is None else f"{mark.points:g} of {mark.out_of:g}"
            scores = [bar.score and f"{bar.score}%" for bar in mark.bars] or [""] * len(opponents)
            table.append([name, mark.status, points, mark.passed_text, *scores, mark.close])
        passed = sum(mark.status == "marked" and mark.passed == len(opponents) for mark in marks)
        support = []
        if close := sum(bool(mark.close) for mark in marks):
            support.append(f"{close:,} too close to a bar to be sure; more --games may settle that.")
        if unsettled := sum(mark.points is None and mark.status != "missing" for mark in marks):
            support.append(
                f"{unsettled:,} in doubt, unmatched or unfinished, with no mark; marks.csv says why."
            )
        gradebook = "gradebook.csv to import, " if self.run.enrolment.roster else ""
        remarks = (
            f"The marks are in {results.sources[0].path / 'marks.csv'}. Beside it are {gradebook}the "
            "pages in feedback/, files.csv and copies.txt.",
        )
        people = sum(bool(mark.person.lines) for mark in marks) if self.run.enrolment.roster else len(marks)
        headline = f"{passed:,} of {people:,} passed every bar."
        return Answer(headline, " ".join(support), remarks=remarks, table=table)

    def games_to_grade(self, results: "Results") -> list[int]:
        from arena.competitions.marking.feedback import games_to_grade

        can_be_graded = is_solvable(load_game(self.run.conditions.game))
        return games_to_grade(self._marks(results)) if can_be_graded else []

    def handouts(self, results: "Results") -> Handouts:
        from arena.competitions.marking.copies import copies_text
        from arena.competitions.marking.feedback import feedback_for
        from arena.competitions.marking.sheets import files_csv, marks_csv
        from arena.people.gradebook import gradebook

        marks, enrolment = self._marks(results), self.run.enrolment
        book, warnings = None, list[str]()
        if enrolment.roster and marks:
            points = {
                line: mark.points for mark in marks if mark.points is not None for line in mark.person.lines
            }
            book, warnings = gradebook(enrolment.roster, points, marks[0].out_of)
        files = {
            "marks.csv": marks_csv(marks, self._opponents),
            "gradebook.csv": book,
            "files.csv": files_csv(enrolment),
            "copies.txt": copies_text(self.run, marks, results).encode(),
        }
        return Handouts(files, [feedback_for(mark, self.run) for mark in marks], warnings)

    def games_owed(self, results: "Results") -> int | None:
        return 0 if all(bar.is_final for mark in self._marks(results) for bar in mark.bars) else None

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until a bar is clearly passed or missed, and at most {self.run.games:,}"

    @property
    def _opponents(self) -> list[str]:
        return [opponent.name for opponent, _ in bars_of(self.run)]

    def _marks(self, results: "Results") -> list[Mark]:
        return compute_marks(self.run, marked_bots(self.run), results)
