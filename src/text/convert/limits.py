"""What one conversion may cost."""

SECONDS = 60
LAYOUT_SECONDS = 30  # A PDF's later pages give their text alone.
OCR_SECONDS = 45  # Pages that OCR has not read by then are omissions.
MEMORY_BYTES = 2 * 2**30
CONVERSIONS_AT_ONCE = 2
QUEUE_SECONDS = 120

EXPANDED_BYTES = 200 * 2**20
MARKDOWN_BYTES = 50 * 2**20
TABLE_CELLS = 5_000_000
# Characters of plain text. More would hold up the server's other requests.
ESCAPED_IN_SERVER = 100_000

NESTED_TOO_DEEPLY = "The file is nested too deeply. Save it as PDF or text."
