"""Run as a program, this brings the index of the workspace in its working directory up to date."""

from pathlib import Path

from lessonnet.recall.freshness import warm_index
from lessonnet.recall.location import IndexLocation

if __name__ == "__main__":
    warm_index(IndexLocation(Path.cwd()))
