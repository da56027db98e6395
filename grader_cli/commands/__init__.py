"""One module per command, holding a click command of the same name."""
