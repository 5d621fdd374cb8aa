"""Fare records to origin-destination tables."""
