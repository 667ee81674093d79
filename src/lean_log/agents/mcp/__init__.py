"""The MCP server. Only `server` and `client` import the SDK, which takes a second to load."""
