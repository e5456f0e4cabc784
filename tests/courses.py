"""Made-up classes, and their work as each course site delivers it."""

import csv
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from entering import write

SITES = ("Canvas", "Moodle", "Gradescope", "Blackboard", "GitHub Classroom")
NAMES = [
    *[("Jane", "Doe"), ("Jane", "Roe"), ("Jan", "Doe"), ("Ann", "Alee"), ("Anna", "Lee"), ("Lee", "Anna")],
    *[("Zoë", "Müller"), ("Zoe", "Muller"), ("Seán", "O'Neill"), ("Raj", "Kumar"), ("Łucja", "Żak")],
    *[("सुनील", "शर्मा"), ("सोनल", "शर्मा"), ("伟", "王"), ("芳", "王"), ("Иван", "Ли"), ("نور", "علي")],
]
"""Several differ by one letter, by a vowel's sign, by an accent or by their order alone."""


@dataclass
class Student:
    first: str
    last: str
    id: int
    """The school's."""
    number: int
    """The site's, which may well be a classmate's id."""
    group: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def username(self):
        return f"u{self.id}x"

    @property
    def email(self):
        return f"{self.username}@example.org"


@dataclass
class Upload:
    by: list[Student]
    bot: int
    """No other upload has this bot."""
    is_late: bool


@dataclass
class Course:
    site: str
    enrolled: list[Student]
    uploads: list[Upload]
    """In the order in which they came."""
    has_site_ids: bool
    """Whether the roster has the ids that the download has."""

    def bots(self):
        """By student's id, the bot that they handed in last."""
        return {each.id: upload.bot for upload in self.uploads for each in upload.by}


def make_course(rng, site, size):
    ids = rng.sample(range(100, 100 + 2 * size), size)
    numbers = rng.sample(range(100, 100 + 2 * size), size)
    students = [Student(*rng.choice(NAMES), *pair) for pair in zip(ids, numbers, strict=True)]
    has_site_ids = site not in ("Canvas", "Moodle") or rng.random() < 0.5
    units = [[each] for each in students]
    if site in ("Canvas", "Moodle", "Gradescope") and rng.random() < 0.4:
        units = [students[at : at + 2] for at in range(0, size, 2)]
        for unit, group in zip(units, rng.sample(range(1, 99), len(units)), strict=True):
            for each in unit:
                each.group = f"Team {group}"
    # One has left the course. With names alone to go by, nothing could tell them from a namesake.
    gone = units[0][0]
    if not has_site_ids:
        gone.first, gone.last = "Left", "Early"
    working = [units[0], *rng.sample(units[1:], len(units) - 2)]
    on_time = working[: 2 + len(working) // 2]
    late = working[len(on_time) :] + rng.sample(on_time, 2)
    order = [(unit, False) for unit in on_time + rng.sample(on_time, 1)] + [(unit, True) for unit in late]
    uploads = [Upload(unit, bot, is_late) for bot, (unit, is_late) in enumerate(order)]
    return Course(site, students[1:], uploads, has_site_ids)


def write_roster(path, course, students):
    own = {"Student ID": lambda each: each.id}
    of_site = {
        "Canvas": {"ID": lambda each: each.number},
        "Moodle": {"Identifier": lambda each: f"Participant {each.number}"},
        "Gradescope": {"Email": lambda each: each.email},
        "Blackboard": {"Username": lambda each: each.username},
        "GitHub Classroom": {"github_username": lambda each: each.username},
    }[course.site]
    columns = {"Name": lambda each: each.name, **own, **(of_site if course.has_site_ids else {})}
    columns |= {"Group": lambda each: each.group} if students[0].group else {}
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [columns, *([cell(each) for cell in columns.values()] for each in students)]
        )


def write_download(folder, course, uploads, code):
    """`code` gives a bot's text. A site that keeps only the last upload has the earlier one overwritten."""
    Path(folder).mkdir()
    for upload in uploads:
        student, text = upload.by[0], code(upload.bot)
        time = f"2026-03-{1 + upload.bot // 20:02}-{upload.bot % 20:02}-00-00"
        if course.site == "Canvas":
            name = "".join(
                char
                for char in (student.group or student.last + student.first).lower()
                if unicodedata.category(char)[0] in "LMN"
            )
            copy = sum(each.by == upload.by for each in course.uploads[: upload.bot])
            file = f"bot-{copy}.py" if copy else "bot.py"
            write(
                f"{folder}/{name}_{'LATE_' * upload.is_late}{student.number}_{5000 + upload.bot}_{file}", text
            )
        elif course.site == "Moodle":
            # A group's number is counted apart from people's, so it may be anybody's.
            name, number = student.group or student.name, student.id if student.group else student.number
            write(f"{folder}/{name}_{number}_assignsubmission_file/bot.py", text)
        elif course.site == "Blackboard":
            stem = f"{folder}/Lab 1_{student.username}_attempt_{time}"
            write(f"{stem}_bot.py", text)
            write(f"{stem}.txt", f"Name: {student.name} ({student.username})\nAssignment: Lab 1\n")
        elif course.site == "GitHub Classroom":
            write(f"{folder}/lab-1-{student.username}/bot.py", text)
            write(f"{folder}/lab-1-{student.username}/.git/HEAD", "ref: refs/heads/main\n")
        else:
            write(f"{folder}/submission_{7000 + upload.bot}/bot.py", text)
            lines = [f"submission_{7000 + upload.bot}:", "  :submitters:"]
            for each in upload.by:
                lines += [f'  - :name: "{each.name}"', f"    :sid: '{each.id}'", f"    :email: {each.email}"]
            lines.append(f"  :created_at: {time[:10]} {time[11:13]}:00:00.000000000 Z\n")
            with open(f"{folder}/submission_metadata.yml", "a", encoding="utf-8") as file:
                file.write("\n".join(lines))
