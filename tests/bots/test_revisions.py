"""A revision has what a checkout has, or the user is told what is missing."""

import os
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from arena.bots.find.unpacking import unpack_revision
from arena.errors import InputError
from entering import KAGGLE_AGENT, admitted, write
from support import program


def git(folder, *words):
    settings = ["-c", "user.name=a", "-c", "user.email=a@b", "-c", "protocol.file.allow=always"]
    subprocess.run([program("git"), *settings, *words], cwd=folder, check=True, capture_output=True)


def commit(folder, files):
    for name, text in files.items():
        write(f"{folder}/{name}", text)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "."]):
        git(folder, *words)


def files_of(program):
    folder = Path(unpack_revision(program, os.getcwd()).folder)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def pointer_to(text, repository=""):
    digest = sha256(text.encode()).hexdigest()
    if repository:
        write(f"{repository}/.git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", text)
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(text)}\n"


def test_a_submodule_is_taken_at_the_commit_that_the_revision_records():
    commit("rules", {"pick.py": "K = 0"})
    commit("repo", {"main.py": "from rules.pick import K\n" + KAGGLE_AGENT})
    git("repo", "submodule", "add", "../rules")
    commit("repo", {})
    commit("repo/rules", {"pick.py": "K = 1"})
    assert files_of("repo@HEAD")["rules/pick.py"] == "K = 0"
    assert admitted("x=repo@HEAD").engines
    git(".", "clone", "repo", "clone")
    with pytest.raises(InputError, match=r"needs rules, which is a submodule .*git submodule update"):
        admitted("x=clone@HEAD")
    git("repo", "rm", "-f", "rules")
    commit("repo", {})
    assert files_of("repo@HEAD~1")["rules/pick.py"] == "K = 0"


def test_a_file_in_lfs_comes_from_the_local_store_or_is_asked_for(capfd):
    files = {"main.py": "open('w.bin')", "w.bin": pointer_to("weights"), "film.mp4": pointer_to("film")}
    commit("repo", files)
    with pytest.raises(InputError, match=r"needs w\.bin, which is a file in Git LFS .*git lfs fetch"):
        files_of("repo@HEAD")
    with pytest.raises(InputError, match=r"needs film\.mp4"):
        files_of("repo/film.mp4@HEAD")
    pointer_to("weights", "repo")
    assert files_of("repo@HEAD") == {"main.py": "open('w.bin')", "w.bin": "weights"}
    assert "plays without film.mp4 (a file in Git LFS" in capfd.readouterr().err


def test_attributes_drop_nothing_and_no_filter_runs():
    attributes = "w.txt export-ignore\nmain.py export-subst filter=own\n"
    files = {".gitattributes": attributes, "w.txt": "1", "main.py": "'$Format:%H$'"}
    write("repo/w.txt")
    os.symlink("w.txt", "repo/link.txt")
    os.symlink(write("outside.txt", "secret"), "repo/out.txt")
    commit("repo", files)
    git("repo", "config", "filter.own.smudge", f"touch {os.path.abspath('ran')}; cat")
    assert files_of("repo@HEAD") == files | {"link.txt": "1"}
    assert not os.path.exists("ran")


def test_a_path_and_a_revision_may_hold_at_signs():
    write("me/unrelated")
    commit("me@uni/repo", {"main.py": "old"})
    commit("me@uni/repo", {"main.py": "new"})
    assert [files_of(f"me@uni/repo@{each}")["main.py"] for each in ("HEAD", "HEAD@{1}", "@")] == [
        "new",
        "old",
        "new",
    ]


def test_a_partial_clone_fetches_nothing():
    commit("origin", {"main.py": "old"})
    commit("origin", {"main.py": "new"})
    git("origin", "config", "uploadpack.allowFilter", "true")
    git(".", "clone", "--filter=blob:none", Path("origin").absolute().as_uri(), "clone")
    with pytest.raises(InputError, match="git cannot read"):
        files_of("clone@HEAD~1")
    shutil.rmtree("origin")
    assert files_of("clone@HEAD") == {"main.py": "new"}
