import pytest


@pytest.fixture(autouse=True)
def no_real_forge(monkeypatch, tmp_path_factory):
    """These tests may themselves run in a pipeline. An empty folder of schemas means that none is downloaded."""
    for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL", "CI_API_V4_URL", "CI_PROJECT_URL", "SUBLET_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SUBLET_UPSTREAM", str(tmp_path_factory.mktemp("no-schemas")))
