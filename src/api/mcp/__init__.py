"""The MCP server: one set of tools, on standard input and output or over HTTP."""
