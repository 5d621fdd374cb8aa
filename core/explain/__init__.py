"""Importance, SHAP, effect curves and thresholds."""
