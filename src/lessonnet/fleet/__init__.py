"""Handing experience on: bootcamp, baton, log, lock, manuals, capabilities and metrics."""
