"""Training, tuning, validation, the model file and forecasts."""
