"""Notes: the documents in which an agent keeps what the next conversation should know."""

import re

DEFAULT_BASE = "default"
NOTES_PREFIX = "notes/"
INDEX_NOTE = f"{NOTES_PREFIX}index.md"


def is_note_name(filename: str) -> bool:
    """A filename is never resolved, but `notes/../x` would read as a name outside the notes."""
    parts = re.split(r"[/\\]", filename)
    return filename.startswith(NOTES_PREFIX) and all(it.strip(". ") for it in parts)
