"""Patterns for paths, matched in linear time by RE2."""

import re
import unicodedata

import re2

from ..domain.errors import InvalidRequest

_TOKEN = re.compile(r"(?<![^/{,])\*\*(?:/|$)|\*+|\[[!^]?+\]?+[^\]/]*\]|\\.|.", re.S)
_WILD = re.compile(r"[*?\[{\\]")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "?": "[^/]"}


class Glob:
    """As in `.gitignore`, a pattern without a `/` matches a name at any depth."""

    def __init__(self, pattern: str) -> None:
        pattern = unicodedata.normalize("NFC", pattern)
        if ".." in pattern.split("/"):
            raise InvalidRequest("glob: '..' is not allowed. Give the directory as path.")
        self.wants_directories = pattern.endswith("/")
        pattern = pattern.removesuffix("/")
        if "/" not in pattern:
            pattern = f"**/{pattern}"
        pattern = pattern.removeprefix("./").removeprefix("/")
        self._fixed = _WILD.split(pattern)[0].rpartition("/")[0]
        self._depth = None if "**" in pattern else pattern.count("/")
        options = re2.Options()
        options.dot_nl, options.log_errors = True, False
        try:
            self._compiled = re2.compile(_translated(pattern).encode(), options)
        except re2.error:
            raise InvalidRequest(
                "glob: a brace is not closed, or a range runs backwards. Write it like "
                "src/**/*.{py,md}, with a backslash before a sign that is meant literally."
            ) from None

    def matches(self, path: str, is_directory: bool) -> bool:
        if self.wants_directories and not is_directory:
            return False
        return self._compiled.fullmatch(_composed(path).encode(errors="replace")) is not None

    def may_match_under(self, directory: str) -> bool:
        if self._depth is not None and directory.count("/") >= self._depth:
            return False
        here, fixed = f"{_composed(directory)}/", f"{self._fixed}/"
        return not self._fixed or here.startswith(fixed) or fixed.startswith(here)


def _composed(path: str) -> str:
    """macOS writes accents decomposed, and keyboards composed."""
    return unicodedata.normalize("NFC", path)


def _translated(pattern: str) -> str:
    parts, open_braces = [], 0
    for token in _TOKEN.findall(pattern):
        if token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif token[0] == "*":
            parts.append("[^/]*")
        elif token[0] == "[" and len(token) > 1:
            is_negated = token[1] in "!^"
            members = "-".join(map(re2.escape, token[1 + is_negated : -1].split("-")))
            parts.append(f"[^{members}/]" if is_negated else f"[{members}]")
        elif token == "{" or (open_braces and token in ",}"):
            open_braces += (token == "{") - (token == "}")
            parts.append({"{": "(?:", ",": "|", "}": ")"}[token])
        else:
            parts.append(re2.escape(token[-1]))
    return "".join(parts)
