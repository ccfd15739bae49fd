"""The heart-rate forecast as plain NumPy and torch. Nothing here imports Django."""
