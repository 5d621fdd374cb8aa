"""How output layers look. A style is a function that changes a layer."""
