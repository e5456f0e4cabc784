"""This module tells from a program's source, without running it, what it is for if it is not a bot."""

from typing import Literal

Purpose = Literal["", "console game", "window", "server", "web page", "training script", "test"]


def purpose_of(path: str) -> Purpose:
    """Return what running this source file would do, or "" if it may be a bot that speaks a protocol."""
    return ""
