"""The physiological models as plain NumPy, SciPy and torch. Nothing here imports Django."""
