"""The dock panel and the dependency dialog."""
