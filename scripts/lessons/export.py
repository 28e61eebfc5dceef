#!/usr/bin/env python3
"""`lessonnet export`, under the name that gptme-lessons users know."""

from _launch import launch

launch("export")
