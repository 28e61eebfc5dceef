"""Benchmark commands for tests."""

import sys

from support.fleet import write

_PRELUDE = """
import json, os, pathlib, random, sys, time
text = "".join(p.read_text() for p in pathlib.Path(os.environ["LESSONNET_LESSONS"]).rglob("*.md"))
random.seed(os.environ["LESSONNET_SEED"] + text)
def case(name, score, **more): print(json.dumps({"case": name, "score": float(score), **more}))
"""


def bench(folder, script):
    """`script` has the lessons as `text`, and reports with `case(name, score)`."""
    return f"{sys.executable} -S {write(folder / 'bench.py', _PRELUDE + script)}"
