"""Stations, links and entrances from a GTFS feed."""
