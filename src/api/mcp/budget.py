"""How much one result may hold. Claude Code refuses a result of over 25,000 tokens.

Tokenizers differ, and the client's is unknown, so tokens are estimated from above.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)

RESULT_TOKENS = 24_000
"""For a result's text and its structured content together, since some clients pass on both."""

_PROSE = re.compile(rb"[a-z ]{3,}")


def tokens(text: str) -> int:
    """One for each byte, which no tokenizer exceeds, and half that in runs of small letters.

    Base64, digits, emoji and rare Chinese characters all cost well over half a token a byte.
    """
    encoded = text.encode(errors="replace")
    return len(encoded) - sum(map(len, _PROSE.findall(encoded))) // 2


def fits(result: BaseModel) -> bool:
    """The SDK sends a result twice: as JSON in a text block, and as structured content."""
    text = result.model_dump_json()
    if len(text) > RESULT_TOKENS:  # Too long even as prose, so spare the count.
        return False
    return 2 * tokens(text) <= RESULT_TOKENS


def most_that_fit(count: int, build: Callable[[int], BaseModel]) -> int:
    """The largest n up to `count` for which `build(n)` fits, or 0 if none does.

    `build(n)` is the whole result with the first n characters, lines or items. It is called about
    log2(count) times, so it should only slice what was fetched before.
    """
    if fits(build(count)):
        return count
    return bisect_left(range(1, count), True, key=lambda n: not fits(build(n)))


def fitted(count: int, build: Callable[[int], M]) -> M:
    """The largest result that fits, with at least one item, so that paging always moves on.

    An item that could be too large alone, such as a line, must be split or `shortened` first.
    """
    return build(most_that_fit(count, build) or min(count, 1))


def shortened(text: str, limit: int) -> str:
    """The start of the text that is within `limit` tokens."""
    start = text[: 2 * limit]
    return start[
        : bisect_left(range(len(start)), True, key=lambda n: tokens(start[: n + 1]) > limit)
    ]
