"""Notices in the app and by email."""
