#!/usr/bin/env python3
"""`lessonnet import`, under the name that gptme-lessons users know."""

from _launch import launch

launch("import")
