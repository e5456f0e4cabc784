"""Check that the commands in the README and the manual run, and that their links lead somewhere.

Each page gets an empty folder. A block that starts with a comment naming a file is saved there, and each
line of a `sh` block is run, in order. A line that is meant to fail ends in `# exits N`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, program

BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) (\w[\w./-]*\.\w+)\n")
SET_UP = re.compile(r"(make|git clone|cd|\S*pip|\S*python3? -m (pip|venv)|(\.|source) \S*activate)( |$)")
SYSTEM_PROGRAMS = {"cc", "gcc", "g++", "node", "java", "javac", "rustc", "fairy-stockfish"}
EXIT_STATUS = re.compile(r"# exits (\d+)$")


def follow(page, folder, skip_set_up=False):
    """Save the files and run the commands of a page's text in `folder`, as its reader would."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for indent, language, body in BLOCK.findall(page):
        body = re.sub(f"(?m)^{indent}", "", body)
        if name := FILE_NAME.match(body):
            (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / name[1]).write_text(body, encoding="utf-8")
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                if line.strip() and not (skip_set_up and SET_UP.match(line)):
                    run(line, folder, path)


def run(line, folder, path):
    """Run one command and check its exit status. Skip the test if a system program is missing."""
    for name in SYSTEM_PROGRAMS & set(line.split()):
        program(name)
    if "--sandbox" in line:
        program("bwrap")
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    expected = int(status[1]) if (status := EXIT_STATUS.search(line)) else 0
    assert done.returncode == expected, f"{line}\n{done.stdout}{done.stderr}"


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run(page, tmp_path):
    follow(page.read_text(encoding="utf-8"), tmp_path, skip_set_up=page.name == "README.md")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose(page))
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_links_lead_to_headings():
    broken = [
        (page.name, target, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", prose(page))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []


def test_named_parts_of_the_repository_exist():
    missing = [
        (page.name, path)
        for page in PAGES
        for path in re.findall(r"`((?:arena|benchmarks|engines|tests)/[\w./-]*)`", prose(page))
        if not (ROOT / path).exists()
    ]
    assert missing == []


def test_a_wrong_command_fails_its_page(tmp_path):
    page = "```python\n# three.py\nraise SystemExit(3)\n```\n```sh\npython three.py  # exits 3\n```\n"
    follow(page, tmp_path)
    with pytest.raises(AssertionError, match="python three"):
        follow(page.replace("# exits 3", "| cat"), tmp_path)
