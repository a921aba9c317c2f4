import pytest

from earmark.errors import InvalidInput
from earmark.settings import load_settings


def test_flags_override_the_environment_and_a_bad_value_is_named(monkeypatch):
    monkeypatch.setenv("EARMARK_PORT", "9000")
    assert (load_settings(port=None).port, load_settings(port=1).port) == (9000, 1)
    monkeypatch.setenv("EARMARK_TIMEZONE", "Lisbon")
    with pytest.raises(InvalidInput, match=r"EARMARK_TIMEZONE.*IANA"):
        load_settings()
