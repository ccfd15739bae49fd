"""Fitting, storing and serving the oxygen models."""
