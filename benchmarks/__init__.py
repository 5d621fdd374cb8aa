"""Each module times the plugin against its rivals in one run."""
