"""The doors: command line, prompt hook, MCP server, agent plugins and review page."""
