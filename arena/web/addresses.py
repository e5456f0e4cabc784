"""Addresses within the site. All are relative, since a proxy may serve it under a path that it never sees."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response


def root_of(request: Request) -> str:
    """The way from the page that was asked for to the site's front page."""
    depth = request.scope["raw_path"].count(b"/") - 1
    return "../" * depth or "./"


def redirect(request: Request, path: str, status: int = 303) -> Response:
    """`path` starts from the front page, with no slash."""
    return RedirectResponse(root_of(request) + quote(path), status)
