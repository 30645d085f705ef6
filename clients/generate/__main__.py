"""Rewrite every generated file of the clients."""

from workstead.api.app import create_app

from . import python, typescript

spec = create_app().openapi()
for language in (python, typescript):
    for path, text in language.files(spec).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
