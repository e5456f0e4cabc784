"""Addresses within the site. All are relative, since a proxy may serve it under a path that it never sees."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response


def root_of(request: Request) -> str:
    """Return the relative URL, such as `../../`, that leads from the requested page to the
    site's front page.
    """
    depth = request.scope["raw_path"].count(b"/") - 1
    return "../" * depth or "./"


def redirect(request: Request, path: str, status: int = 303) -> Response:
    """Return a redirect to `path`, which is relative to the site's front page and has no leading slash."""
    return RedirectResponse(root_of(request) + quote(path), status)
