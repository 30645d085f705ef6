"""The code in docs/integrating.md."""

import re


def blocks(checkout, language):
    page = (checkout / "docs/integrating.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)


def shown(code):
    """What its comments say that it prints."""
    return "".join(re.findall(r"^(?:#|//) => (.*\n)", code, re.M))
