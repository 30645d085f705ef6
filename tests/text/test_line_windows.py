"""Windows of lines, whatever blocks the text comes in."""

import random
from io import BytesIO

from workstead.text import charsets
from workstead.text.line_windows import Place, line_window


def test_windows_add_up_to_the_text(monkeypatch):
    choose = random.Random(0)
    for _ in range(500):
        text = "".join(choose.choices(["a", "字", "bcdefg", "\n", "\r", "\r\n"], k=20))
        monkeypatch.setattr(charsets, "BLOCK_BYTES", choose.randint(1, 30))
        limit, characters = choose.randint(1, 4), choose.randint(2, 12)
        read, place = "", Place()
        while place:
            assert place.offset == charsets.with_lf(read).count("\n")
            blocks = charsets.decoded_blocks(BytesIO(text.encode()), charsets.Charset("utf-8"))
            content, place, total = line_window(blocks, place, limit, characters, count_all=True)
            assert 0 < len(content) <= characters
            assert len(content.splitlines()) <= limit
            assert total == len(text.splitlines())
            read += content
        assert read == text
