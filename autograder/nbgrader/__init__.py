"""All that knows nbgrader: its exchange, gradebook, formgrader and configuration."""
