"""One agent's folder: its settings, its lessons, and what it shares and adopts."""
