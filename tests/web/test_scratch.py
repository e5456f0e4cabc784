from arena.web.disk import remove_abandoned, scratch_folder


def test_only_abandoned_scratch_folders_are_removed(tmp_path):
    within = tmp_path / "checks"
    (within / "killed" / "upload").mkdir(parents=True)
    (within / "killed.lock").touch()
    (within / "never_locked").mkdir()
    (within / "folderless.lock").touch()
    with scratch_folder(within) as folder:
        (folder / "bot.py").touch()
        remove_abandoned(within)
        assert {path.stem for path in within.iterdir()} == {folder.name}
        assert (folder / "bot.py").exists()
    assert not list(within.iterdir())
