"""Running a network: validation, the report on a change, merging, and the site."""
