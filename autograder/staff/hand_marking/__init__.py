"""What markers do: a queue of like answers, one decision for each batch, and undoing it."""
