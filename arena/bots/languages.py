"""The languages whose source files can be entered as they are."""

import os

from arena.files import head_of

_SUFFIXES = {
    "python": (".py",),
    "javascript": (".js", ".mjs", ".cjs"),
    "typescript": (".ts",),
    "shell": (".sh", ".bash"),
    "jar": (".jar",),
    "c": (".c",),
    "cpp": (".cpp", ".cc", ".cxx", ".c++"),
    "java": (".java",),
    "rust": (".rs",),
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
_EXECUTABLE_HEADS = (b"#!", b"\xef\xbb\xbf#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_BINARY_PARTS = (".o", ".so", ".dylib", ".class")


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def language_of(path: str) -> str:
    """Empty for a file that is in none of them."""
    return _LANGUAGES.get(suffix_of(path), "")


def suffixes_of(language: str) -> tuple[str, ...]:
    return _SUFFIXES[language]


def is_program(path: str) -> bool:
    """Whether it is a source file, or was meant to be run, even if it has lost its run bit."""
    if language_of(path):
        return True
    if suffix_of(path) in _BINARY_PARTS or ".so." in os.path.basename(path):
        return False
    return head_of(path, 8).startswith(_EXECUTABLE_HEADS)
