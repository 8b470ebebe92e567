"""The commands that serve other programs."""


def mcp() -> None:
    """Serve the memory tools to an agent, over stdio."""
    from ..mcp_server import server

    server.run("stdio")
