"""The nouns that every layer shares. They use the standard library only."""
