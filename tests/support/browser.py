"""A browser tab on the console, which keeps every error that the page reports."""

import re
import shutil
from urllib.parse import urlsplit

from tests.support.ci import skip_unless_in_ci

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
EMBEDDER = "http://localhost:5173"
"""An allowed origin. Nothing listens there: answer for it with `page.route`."""


def find_chromium():
    if not (executable := next(filter(None, map(shutil.which, BROWSERS)), None)):
        skip_unless_in_ci(f"Tests in a browser need one of these on PATH: {', '.join(BROWSERS)}.")
    return executable


def find_firefox():
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        skip_unless_in_ci("Tests in Firefox need firefox-esr or firefox on PATH.")
    return executable


class Console:
    def __init__(self, page, token):
        self.page, self.token = page, token
        self._errors, self._expected = [], []
        page.on("console", self._note)
        page.on("pageerror", lambda error: self._errors.append(error.stack or error.message))

    def open(self, route=None):
        """Follow the sign-in link, then go to a route such as `documents`."""
        self.page.goto(f"./#token={self.token}")
        self.page.wait_for_url(lambda url: "token=" not in url)
        if route:
            self.page.goto(f"./#/{route}")
        return self.page

    def expect_failure(self, path, status=None):
        """Allow failed requests whose path has this regex. Without a status: lost ones."""
        self._expected.append((path, f"status of {status}" if status else "net::ERR_"))

    def close(self):
        """Returns the errors that nobody expected."""
        errors = list(self._errors)
        self.page.context.close()
        return errors

    def _note(self, message):
        url = message.location["url"]
        if message.type == "error" and not any(
            re.search(path, urlsplit(url).path) and failure in message.text
            for path, failure in self._expected
        ):
            self._errors.append(f"{message.text} ({url})")
