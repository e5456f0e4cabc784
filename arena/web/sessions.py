"""Finding who sent a request: the owner of a token, or of the cookie that stands for one in a browser."""

from functools import cached_property
from hashlib import sha256
from hmac import compare_digest

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.store.inbox import Inbox
from arena.web.view import View

NOT_VALID = "That token is not valid. Ask the host for a new one."


class Sessions:
    def __init__(self, view: View) -> None:
        self._view = view

    @property
    def _inbox(self) -> Inbox:
        return self._view.inbox

    @cached_property
    def _cookie(self) -> str:
        # A browser gives the same cookies to every port of a host, so each contest needs its own name.
        return f"arena-{self._inbox.contest_id()}"

    def owner(self, token: str) -> str:
        if (person := self._inbox.owner(token)) is None:
            raise HTTPException(401, NOT_VALID)
        return person

    def bearer(self, request: Request) -> str:
        """Return the owner of the token in the `Authorization` header.

        Raises a 401 error if it is not valid.
        """
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return self.owner(token.strip() if scheme.lower() == "bearer" else "")

    def visitor(self, request: Request) -> str | None:
        """Return the name of the person who is signed in with the request's cookie, or None if nobody is."""
        return self._inbox.signed_in(request.cookies.get(self._cookie, ""))

    def signed_in(self, request: Request) -> str:
        """Return the visitor's name. Raises a 401 error if nobody is signed in."""
        if (person := self.visitor(request)) is None:
            raise HTTPException(401, "You are not signed in. Open the link that the host gave you.")
        return person

    def has_cookie(self, request: Request) -> bool:
        return self._cookie in request.cookies

    def form_key(self, request: Request) -> str:
        """Return the hidden value which proves that a form came from this person's own page on this site."""
        return sha256(f"form {request.cookies.get(self._cookie)}".encode(errors="replace")).hexdigest()

    def require_form_key(self, request: Request, given: str) -> None:
        if not compare_digest(given.encode(errors="replace"), self.form_key(request).encode()):
            raise HTTPException(
                403, "That form is not from your own page. Reload the page, and send it again."
            )

    def sign_in(self, token: str, request: Request, response: Response) -> Response:
        """Add the token's session cookie to `response`, and return it. Raises a 401 error if it is not valid.

        The request must be for `submit/SOMETHING`, because the browser takes the cookie's path from it.
        """
        self.owner(token)
        response.set_cookie(
            self._cookie,
            self._inbox.sign_in(token),
            # The browser then uses `submit` as the path, under whatever prefix a proxy has put the site.
            path=None,
            secure=request.headers.get("X-Forwarded-Proto", "").startswith("https"),
            httponly=True,
            samesite="lax",  # With `strict`, a link in a web mail would arrive without it.
        )
        return response
