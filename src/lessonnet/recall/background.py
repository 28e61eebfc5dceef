"""Run as a program, this brings the indexes for its working directory up to date."""

from pathlib import Path

from lessonnet.recall.freshness import warm_index
from lessonnet.recall.location import locate_layers
from lessonnet.workspace.layers import find_layers

if __name__ == "__main__" and (location := locate_layers(find_layers(Path.cwd()))):
    for layer in location.layers:
        warm_index(layer)
