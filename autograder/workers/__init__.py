"""The processes that hold an assignment's tests, and the pools that give them work."""
