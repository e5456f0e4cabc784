"""These checks apply to every form that is sent to a contest's site."""

from starlette.exceptions import HTTPException
from starlette.requests import Request

FORM_BYTES = 4096
"""A form may take this many bytes, apart from any file that it carries."""


def require_own_site(request: Request) -> None:
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise HTTPException(403, "Forms are not taken from other sites.")


def length_of(request: Request) -> int:
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal() or "Transfer-Encoding" in request.headers:
        raise HTTPException(411, "An upload needs a Content-Length.")
    return int(length)


async def read_fields(request: Request, *names: str) -> list[str]:
    """Return these fields of a form that carries no file, without the spaces around them."""
    require_own_site(request)
    if length_of(request) > FORM_BYTES:
        raise HTTPException(413, f"The form is larger than the limit of {FORM_BYTES:,} bytes.")
    async with request.form(max_files=0, max_fields=8) as form:
        return [str(form.get(name, "")).strip() for name in names]
