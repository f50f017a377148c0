import pytest

from tests.e2e.conftest import chat, model, pytest_generate_tests  # noqa: F401
from tests.postgres.fleet import Fleet
from tests.servers.postgres import MISSING, Postgres, programs


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        pytest.skip(MISSING)
    with Postgres() as server:
        yield server


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
async def fleet(chat, model, url, tmp_path):  # noqa: F811
    fleet = Fleet(chat, model, url, tmp_path)
    yield fleet
    await fleet.close()
