"""From bytes to clean samples. Nothing here imports Django."""
