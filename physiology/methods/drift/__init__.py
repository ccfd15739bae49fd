"""Expected heart rate from power, and drift: measured minus expected. docs/drift.md explains the method."""
