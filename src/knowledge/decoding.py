"""From bytes to text."""

import codecs

from ..domain.errors import UndecodableText

# Fewer candidates mend the guess on short files. Those that could claim valid UTF-8 are left out:
# UTF-7, HZ, ISO-2022, EBCDIC, and UTF-16 without a BOM.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp874", "koi8-r"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
# Python has these codecs too. They are no charsets, and the first two take quadratic time.
_TRANSFORMS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


def decode(data: bytes, charset: str | None = None) -> str:
    try:
        if charset and codecs.lookup(charset).name in _TRANSFORMS:
            raise LookupError(charset)
        text = data.decode(charset or _detected(data) or "utf-8")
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


def _detected(data: bytes) -> str | None:
    import chardet

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=_CANDIDATES,
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]
