"""Learning lessons from transcripts, repositories and other records of work, and proving them.

What is learned is text, in a diff that a person can review.
"""
