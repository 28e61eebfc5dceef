#!/usr/bin/env python3
"""`lessonnet sync`, under the name that gptme-lessons users know."""

from _launch import launch

launch("sync")
