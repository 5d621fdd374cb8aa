"""The panel's pages, one for each step of a study."""
