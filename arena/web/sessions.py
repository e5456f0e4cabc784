"""Finding who sent a request: the owner of a token, or of the cookie that stands for one in a browser."""

from hashlib import sha256

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.store.inbox import Inbox

NOT_VALID = "That token is not valid. Ask the host for a new one."


class Sessions:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        # A browser gives the same cookies to every port of a host, so each contest needs its own name.
        self._cookie = f"arena-{inbox.contest_id()}"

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

    def has_cookie(self, request: Request) -> bool:
        return self._cookie in request.cookies

    def form_key(self, request: Request) -> str:
        """Return the hidden value which proves that a form came from this person's own page on this site."""
        return sha256(f"form {request.cookies.get(self._cookie)}".encode(errors="replace")).hexdigest()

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
