import pytest


@pytest.fixture(params=["native", "portable"])
def either_protocol(request, monkeypatch):
    """Runs a test with exchange and leases, and again with the fallback."""
    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", str(int(request.param == "portable")))
    return request.param
