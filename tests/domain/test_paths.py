"""What a path may be."""

import posixpath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workstead.domain.errors import InvalidPath
from workstead.domain.paths import RelativePath, is_managed_path

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
pieces = st.sampled_from(["/", "/", ".", "..", "a", "文", " ", "\\", "\0", "\ud800", "C:", "%2e"])
names = st.text("ab文 .%_#?'", min_size=1, max_size=85).filter(lambda name: name.strip("."))


@seeded
@given(st.lists(pieces, max_size=8).map("".join))
def test_a_path_is_refused_or_stays_under_the_root_as_it_was_written(text):
    try:
        path = RelativePath.parse(text)
    except InvalidPath:
        return
    assert posixpath.normpath(f"/root/{path}").split("/") == ["", "root", *path]
    assert str(path) == text.strip("/")


@seeded
@given(st.lists(names, min_size=1, max_size=8), st.sampled_from(["{}", "/{}", "{}/"]))
def test_ordinary_names_are_kept_exactly(names, form):
    assert list(RelativePath.parse(form.format("/".join(names)))) == names


@pytest.mark.parametrize("text", ["", "/", "/a", "a//", "./a", "C:/a", "a\\b", "file:/a", "s3://a"])
def test_a_workdir_is_a_plain_relative_path_below_the_root(text):
    with pytest.raises(InvalidPath):
        RelativePath.parse_workdir(text)


@pytest.mark.parametrize(
    ("text", "managed"),
    [
        ("projects/2028-02-29_23-59-59_3f2a9c1e", True),
        ("projects/2026-03-14_17-26-53_3f2a9c1e-12", True),
        ("projects/3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b", True),
        ("projects/2026-02-29_00-00-00_3f2a9c1e", False),
        ("projects/2026-03-14_25-00-00_3f2a9c1e", False),
        ("projects/2026-03-14_17-26-53_3f2a9c1e-0", False),
        ("other/2026-03-14_17-26-53_3f2a9c1e", False),
        ("projects", False),
    ],
)
def test_a_managed_path_has_a_real_date_or_a_uuid(text, managed):
    assert is_managed_path(RelativePath.parse(text)) is managed
