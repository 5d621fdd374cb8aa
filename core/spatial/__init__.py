"""Collinearity, Moran's I, OLS, GWR and MGWR."""
