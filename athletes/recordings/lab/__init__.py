"""Lab tests: any cart's export, its power, and lactate steps."""
