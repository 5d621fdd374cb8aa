"""The Python packages that the plugin needs, handled with the standard library alone."""
