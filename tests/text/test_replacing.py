"""An edit of a file's bytes."""

from io import BytesIO

import pytest

from workstead.domain.errors import AmbiguousMatch, InvalidRequest, UndecodableText
from workstead.text.charsets import Charset, charset_of
from workstead.text.replacing import replaced


def edited(data, old, new, charset=None, replace_all=False):
    charset = charset or charset_of(BytesIO(data))
    return replaced(data, charset, old, new, replace_all=replace_all)[0]


@pytest.mark.parametrize(
    ("data", "old", "new", "result"),
    [
        (b"a\r\nb\r\n", "a", "a\nx", b"a\r\nx\r\nb\r\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\rb\rc", "a\nb\n", "", b"c"),
        (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
        (b"a\r\nb\nc\rd", "a\nb\nc\nd", "A\nB\nC\nD", b"A\r\nB\nC\rD"),
        (b"a\r\nb\nc\r\nd", "a\nb\nc\nd", "A\nx\nb\nc\nD", b"A\r\nx\r\nb\nc\r\nD"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\r\nb\r\n", "a\r\n", "a\n", b"a\nb\r\n"),
        (b"\xef\xbb\xbfa\n", "a", "\\1é", b"\xef\xbb\xbf\\1\xc3\xa9\n"),
        (b"\xfe\xff\0a\0\r\0\n", "a\n", "b\n\n", b"\xfe\xff\0b\0\r\0\n\0\r\0\n"),
        ("ééé".encode() + b"\xff a", "a", "é", "ééé".encode() + b"\xff \xc3\xa9"),
    ],
)
def test_only_what_is_named_changes(data, old, new, result):
    assert edited(data, old, new) == result


def test_each_place_follows_its_own_line():
    assert edited(b"x\r\nx\nx", "x", "y\nz", replace_all=True) == b"y\r\nz\r\ny\nz\ny\nz"


@pytest.mark.parametrize(("data", "old"), [(b"aaa", "aa"), (b"a\nb a\r\nb", "a\nb")])
def test_places_that_overlap_or_differ_only_in_endings_are_several(data, old):
    with pytest.raises(AmbiguousMatch):
        edited(data, old, "x")


def test_a_character_with_two_spellings_keeps_its_own():
    assert edited(b"\x87\x90 a \x81\xe0", "a", "b", Charset("cp932")) == b"\x87\x90 b \x81\xe0"


def test_new_text_is_written_in_the_files_charset_or_refused():
    assert edited(b"caf\xe9", "café", "thé", Charset("cp1252")) == b"th\xe9"
    with pytest.raises(InvalidRequest, match="cp1252, which has no '茶'"):
        edited(b"caf\xe9", "café", "茶", Charset("cp1252"))
    with pytest.raises(UndecodableText):
        edited(b"caf\xe9", "caf", "è", Charset("cp1252", is_certain=False))
