"""Reading the words in a picture, with RapidOCR. Its package holds its models."""

import math
import signal
import time
from collections.abc import Callable
from functools import cached_property
from importlib.util import find_spec
from statistics import median
from typing import Any

from ..converted import Omissions
from ..limits import OCR_SECONDS
from .layout.words import Word

INSTALL_OCR = "To read scans and pictures, install the extra workstead[ocr]."
TIMED_OUT = "OCR read no page in the time allowed. Try again."
LONGEST_SIDE = 2000  # In pixels: about 170 to the inch on A4.
_LEGIBLE = 0.6
_ILLEGIBLE = "\ufffd"  # Stands for a line that the engine found but could not read.
_SURE = 0.85  # Upright print scores well over this, and print on its head well under.


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def gaps(words: list[Word], where: str, omissions: Omissions) -> list[str]:
    """The mark for a page on which some lines were illegible."""
    is_partial = any(word.text == _ILLEGIBLE for word in words)
    return [omissions.mark("unreadable_text", where)] if is_partial else []


class _OutOfTime(BaseException):
    """No `Exception`, which the engine would catch and wrap."""


class Reader:
    """Reads one file's pictures, until the time for that file is up."""

    def __init__(self) -> None:
        self._deadline = time.monotonic() + OCR_SECONDS

    def read(self, picture: Callable[[], Any]) -> list[Word] | None:
        """The words in a Pillow image, or None if time ran out."""
        if (left := self._deadline - time.monotonic()) <= 0:
            return None
        # The alarm can be ours, since a conversion has its process to itself.
        signal.signal(signal.SIGALRM, _give_up)
        try:
            try:
                signal.setitimer(signal.ITIMER_REAL, left)
                return _words(self._upright(picture()))
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except _OutOfTime:
            return None

    def _upright(self, picture: Any) -> list[tuple[Any, str, float]]:
        """Each line's corners, text and score, with the picture turned the way that reads best."""
        found = self._lines(picture)
        tall = [box for box, _, _ in found if _height(box) > 1.5 * math.dist(box[0], box[1])]
        if len(tall) > len(found) / 2:
            picture = picture.rotate(90, expand=True)
            found = self._lines(picture)
        if found and median(score for _, _, score in found) < _SURE:
            found = max(found, self._lines(picture.rotate(180)), key=_total_score)
        read = [
            (box, text if score >= _LEGIBLE else _ILLEGIBLE, score)
            for box, text, score in found
            # A speck or a stroke reads as one doubtful character.
            if len(text.strip()) > (score < _LEGIBLE)
        ]
        return read if any(text != _ILLEGIBLE for _, text, _ in read) else []

    def _lines(self, picture: Any) -> list[tuple[Any, str, float]]:
        result = self._engine(picture)
        if not getattr(result, "txts", None):
            return []
        return list(zip(result.boxes.tolist(), result.txts, result.scores, strict=True))

    @cached_property
    def _engine(self) -> Any:
        import cv2
        from rapidocr import RapidOCR

        # Each thread reserves address space, which is what the memory limit counts.
        cv2.setNumThreads(0)
        return RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.text_score": 0.0,
                "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
                "Det.limit_type": "max",
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )


def _give_up(*_: object) -> None:
    raise _OutOfTime


def _total_score(found: list[tuple[Any, str, float]]) -> float:
    return sum(score**4 * len(text) for _, text, score in found)


def _height(box: Any) -> float:
    return math.dist(box[0], box[3])


def _words(found: list[tuple[Any, str, float]]) -> list[Word]:
    """One for each line that the engine found, on a page that is set straight."""
    if not found:
        return []
    boxes = [box for box, _, _ in found]
    widest = sorted(boxes, key=lambda box: box[0][0] - box[1][0])[: len(boxes) // 3 + 1]
    slope = median((b[1] - a[1]) / max(b[0] - a[0], 1) for a, b, _, _ in widest)
    # A box's height depends on its letters, so one size stands for the page.
    size = 0.8 * median(map(_height, boxes))
    words = []
    for box, text, _ in found:
        xs = [x + slope * y for x, y in box]
        middle = sum(y - slope * x for x, y in box) / 4
        margin = min(0.3 * size, (max(xs) - min(xs)) / 4)
        words.append(Word(text.strip(), min(xs) + margin, max(xs) - margin, middle, size))
    return words
