"""An answer in words, as a report opens with it."""

from typing import NamedTuple


class Finding(NamedTuple):
    headline: str
    support: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.support}".rstrip()
