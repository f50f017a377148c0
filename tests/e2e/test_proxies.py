import pytest

from tests.servers.proxy import Proxy


@pytest.mark.on("slack", "discord")
@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_platforms_calls_and_its_socket_go_through_the_proxy(team, monkeypatch, scheme):
    async with Proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.address}")
        await team.start()
        assert len(proxy.ports) >= 2  # the socket has a connection of its own
        assert "approve" in team.said(await team.ask("Ann", "help")).text
        await team.stop()
