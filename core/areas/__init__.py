"""Catchments and what lies in them."""
