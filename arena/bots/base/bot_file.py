"""This module reads the `arena.toml` in which a bot's folder says how the bot is started."""

import os
from pathlib import Path

from arena.errors import InputError
from arena.settings.entry import Entry, entry_from_table
from arena.settings.values import LIMIT_KEYS, BadValueError

BOT_FILE = "arena.toml"


def has_bot_file(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, BOT_FILE))


def own_entry(home: str) -> Entry:
    """Read the `arena.toml` in a bot's folder as an entry, whose program is `home` if the file names none.

    Raises `InputError` if the file is not valid.
    """
    if not has_bot_file(home):
        return Entry(program=home, base=home)
    from arena.settings.toml_file import TomlFile

    path = Path(home, BOT_FILE)
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file.")
    file = TomlFile(path, may_be_empty=True)
    try:
        for key in file.table.keys() & LIMIT_KEYS:
            raise BadValueError(key, "a bot cannot choose its own limit. Give it with the run.")
        main = {} if file.table.keys() & {"program", "command"} else {"program": home}
        return entry_from_table(file.table | main, home)
    except BadValueError as error:
        raise InputError(f"{file.place_of_key(error.key)}: {error}") from None
