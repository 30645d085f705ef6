"""From bytes to text."""

import codecs
import re
from contextlib import suppress

from ...domain.errors import UndecodableText

# Fewer candidates guess better on short files. Those that could claim valid UTF-8 are left out:
# UTF-7, HZ, ISO-2022, EBCDIC, and UTF-16 without a BOM.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp874", "koi8-r"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
_CERTAIN = 0.95  # What a byte order mark or a declared charset gets.
# Confidence is low for all short texts, so what counts is the lead over another reading.
_LEAST_LEAD = 0.015
_IN_A_WORD = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z\x80-\xff]")
# Python has these codecs too. They are no charsets, and the first two take quadratic time.
_TRANSFORMS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


def decode(data: bytes, charset: str | None = None) -> str:
    try:
        if charset and codecs.lookup(charset).name in _TRANSFORMS:
            raise LookupError(charset)
        text = data.decode(charset or _detected(data))
        text.encode()  # Some codecs let lone surrogates through, and nothing can store those.
    except UnicodeError:
        raise UndecodableText(
            f"The file is not text in {charset or 'any charset that can be told'}. "
            "Save it as UTF-8, or give the charset that it is in."
        ) from None
    except (LookupError, ValueError):
        raise UndecodableText(
            f"charset: {charset!r} is unknown. Give one like utf-8, gbk or windows-1252."
        ) from None
    return text.removeprefix("\ufeff")


def _detected(data: bytes) -> str:
    with suppress(UnicodeError):
        data.decode()
        return "utf-8"
    best, rival = detect(data)
    if rival:
        raise UndecodableText(
            f"The file reads as {best} about as well as {rival}. Save it as UTF-8, or give "
            "the charset that it is in, like gbk or windows-1252."
        )
    return best


def detect(data: bytes) -> tuple[str, str | None]:
    """The likeliest charset of what is not UTF-8, and any other that is about as likely."""
    guesses = _guesses(data)
    if guesses[0][1] < _CERTAIN:
        # The detector weighs only the start, where lines of ASCII would tell it nothing.
        data = b"\n".join(line for line in data.splitlines() if not line.isascii())
        guesses = _guesses(data)
    (best, confidence), *others = guesses
    text = data.decode(best)
    # Windows-1252 is by far the commonest, so only a near tie puts it in doubt.
    is_western = text == data.decode("cp1252", "replace")
    least_lead = min(_LEAST_LEAD, confidence / 5) if is_western else _LEAST_LEAD
    for rival, its_confidence in others:
        if confidence - its_confidence <= least_lead and data.decode(rival, "replace") != text:
            if not _IN_A_WORD.search(data):
                return "cp1252", None  # Only signs, as in a list of prices: no language.
            return best, rival
    return best, None


def _guesses(data: bytes) -> list[tuple[str, float]]:
    """Charsets with the detector's confidence in each, the likeliest first."""
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=_CANDIDATES,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return [(it["encoding"] or "utf-8", it["confidence"]) for it in guesses]
