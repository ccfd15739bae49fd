"""A coach's list of athletes, from a spreadsheet or CSV."""
