"""AO20: mean VO2 over 20 s at the hardest part of an effort, from wearable signals."""
