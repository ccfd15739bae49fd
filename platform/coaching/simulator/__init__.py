"""Simulated riders, rides and lab tests, for the demo and the tests. Nothing here imports Django."""
