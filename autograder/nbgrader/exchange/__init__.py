"""nbgrader's exchange, through which work is released, submitted and returned."""
