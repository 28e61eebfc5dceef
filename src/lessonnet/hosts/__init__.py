"""The agents' hosts: hooks, the gptme plugin, the MCP server and other tools' files."""
