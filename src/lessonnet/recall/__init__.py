"""Ranking, the token budget and trials.

The hook is a fresh process on every prompt. While the index is fresh, its path through this package
imports only a little of the standard library: not even `dataclasses` or `tomllib`.
"""
