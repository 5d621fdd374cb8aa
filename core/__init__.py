"""All computation: NumPy and pandas in, NumPy and pandas out. No QGIS, no Qt."""
