"""Links, GTFS, centrality and travel times."""
