"""How settings are read from the environment."""

import pytest

from workstead.domain.errors import Misconfigured
from workstead.settings import Settings


def test_a_variable_is_read_in_any_case_unless_it_is_empty_or_a_value_is_given(monkeypatch):
    monkeypatch.setenv("workstead_history_days", "7")
    monkeypatch.setenv("WORKSTEAD_HISTORY_BYTES", "2 KiB")
    monkeypatch.setenv("WORKSTEAD_USER_CONCURRENCY", "")
    monkeypatch.setenv("WORKSTEAD_LOG_LEVEL", "error")
    found = Settings(log_level="warning")
    assert (found.history_days, found.history_bytes) == (7, 2048)
    assert (found.user_concurrency, found.log_level) == (64, "warning")


def test_a_default_is_checked_against_the_other_settings(monkeypatch):
    monkeypatch.setenv("WORKSTEAD_OIDC_ISSUER", "https://id.example.com")
    with pytest.raises(Misconfigured, match="WORKSTEAD_OIDC_AUDIENCE: set both"):
        Settings.from_environment()
