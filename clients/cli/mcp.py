"""`mcp`: the server that agents start."""


def mcp() -> None:
    """Serve the memory tools to an agent, over stdio."""
    from ..mcp_server import server

    server.run("stdio")
