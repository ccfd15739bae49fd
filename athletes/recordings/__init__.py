"""From bytes to clean samples and their metrics. Nothing here imports Django."""
