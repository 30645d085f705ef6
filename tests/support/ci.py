"""What a developer's machine may lack, CI must have."""

import os

import pytest


def skip_unless_in_ci(reason):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI may not skip this. {reason}", pytrace=False)
    pytest.skip(reason)
