"""Home Assistant's protocol. Needs the `wyoming` extra."""
