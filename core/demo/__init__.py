"""A synthetic city with planted effects. Its parts are laid out in metres east and north."""
