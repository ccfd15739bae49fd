"""Drift in the database: the job that keeps it up to date, and what pages and the API read from it."""
