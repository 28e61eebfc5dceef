"""Reviewing other agents' lessons, adopting them, and keeping the copies up to date."""
