import pytest

from tests import conftest


@pytest.fixture(autouse=True)
def in_ci(monkeypatch):
    monkeypatch.setenv("CI", "true")


def outcome(function, argument):
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        function(argument)
    return raised.type, str(raised.value)


def test_a_clone_with_no_shared_folder_skips(monkeypatch, tmp_path):
    monkeypatch.setattr(conftest, "SHARED", tmp_path / "absent")
    kind, reason = outcome(conftest.shared, "nist/problems.json")
    assert kind is pytest.skip.Exception and "nist/problems.json" in reason


def test_a_file_missing_from_the_shared_folder_fails(monkeypatch, tmp_path):
    monkeypatch.delenv("CI")
    monkeypatch.setattr(conftest, "SHARED", tmp_path)
    assert outcome(conftest.shared, "nist/problems.json")[0] is pytest.fail.Exception


def test_a_missing_program_fails_in_ci():
    assert outcome(conftest.unavailable, "needs Chromium")[0] is pytest.fail.Exception
