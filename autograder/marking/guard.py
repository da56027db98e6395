"""Turns away any request that lacks the token, or comes from another site or by another name."""

import hmac
import re

from tornado.web import HTTPError, RequestHandler

from autograder.marking.site import Site
from autograder.marking.templating import content_policy

# Any port will do, since the near end of an SSH tunnel may have one of its own.
_LOOPBACK_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d{1,5}))?", re.IGNORECASE)
_NO_TOKEN = "Open the address that `grader mark` printed. It holds a token, which is new each time."


class Guarded(RequestHandler):
    """The base of every route. Nothing of the course is read until `prepare` has passed."""

    @property
    def site(self) -> Site:
        """What this server serves."""
        site: Site = self.settings["site"]
        return site

    def set_default_headers(self) -> None:
        """Keep every response out of caches, frames and other sites' pages."""
        self.clear_header("Server")
        self.set_header("Content-Security-Policy", content_policy())
        self.set_header("Cache-Control", "no-store")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")

    def compute_etag(self) -> None:
        """Give no tag, since nothing is cached."""

    def prepare(self) -> None:
        """Check the Host, the Origin and the token."""
        headers = self.request.headers
        host = _LOOPBACK_HOST.fullmatch(headers.get("Host", ""))
        if host is None:
            return self._refuse("Reach this page as localhost or 127.0.0.1.")
        own = f"http://{host[0]}".lower()
        if headers.get("Origin", own).lower() != own:
            return self._refuse("Another site's page may not use this one.")
        cookie = f"gradekit-token-{host[1] or 80}"
        if self._is_token(self.request.query_arguments.get("token", [b""])[-1].decode("latin-1")):
            return self.set_cookie(cookie, self.site.token, httponly=True, samesite="Lax")
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "token" and self._is_token(given):
            return None
        # A browser sends our cookie for the pages of every other port too.
        if headers.get("Sec-Fetch-Site") == "same-site":
            return self._refuse(_NO_TOKEN)
        return None if self._is_token(self.get_cookie(cookie, "")) else self._refuse(_NO_TOKEN)

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.site.token.encode())

    def _refuse(self, why: str) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(f"{why}\n")


class NoSuchPage(Guarded):
    """Any address that has no route."""

    def get(self) -> None:
        """Say that there is no such page."""
        raise HTTPError(404)
