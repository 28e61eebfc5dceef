"""Readers that turn each format of transcript into one stream of events.

To add a format, write a module that fits `reader.Reader` and list it in `registry.READERS`.
"""
