"""Memory as tools of the Model Context Protocol. Needs the `mcp` extra."""
