"""Training metrics from clean samples. Nothing here imports Django."""
