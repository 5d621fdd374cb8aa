"""Figures and the HTML reports."""
