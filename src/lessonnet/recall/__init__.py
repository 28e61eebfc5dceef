"""Choosing the lessons that an agent is shown, and recording each run for the trials.

The hook is a fresh process on every prompt. While the index is up to date, its path through this
package imports only a little of the standard library: not even `dataclasses` or `tomllib`.
"""
