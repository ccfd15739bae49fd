"""An athlete's export, and its import into another team or server."""
