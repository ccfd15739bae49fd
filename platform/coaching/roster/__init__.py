"""Who needs attention today, and why: the facts, the rules that judge them, and the sorted entries."""
