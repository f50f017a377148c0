import pytest

from tests.servers.web import WebServer


@pytest.fixture
async def site():
    async with WebServer() as server:
        yield server
