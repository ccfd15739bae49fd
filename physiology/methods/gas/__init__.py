"""VO2, VCO2 and heart rate from wearable signals, after Artiga Gonzalez, Bertschinger and Saupe (2016)."""
