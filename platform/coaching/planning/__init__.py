"""Races and planned rides: the calendar, projected form, and planned against done."""
