"""The checks on a workspace, or on a plain folder of lessons."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import read_bounded
from lessonnet.git.trees import FolderTree
from lessonnet.maintain.collisions import collisions
from lessonnet.maintain.findings import Finding, finding, from_error
from lessonnet.maintain.lesson_checks import check_text, standing_texts
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.protocol.published import metadata_for
from lessonnet.protocol.toml import MAX_TOML_BYTES
from lessonnet.workspace.adopt.copies import adopted_refs, copy_path, read_copy
from lessonnet.workspace.clock import now
from lessonnet.workspace.ledger.audit import verify
from lessonnet.workspace.lesson_files import check_share, lesson_path_parts, own_files, walk
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import (
    DEFAULT_AGENT,
    LESSONS,
    Settings,
    load_settings,
    parse_settings,
)

_FOR_THE_AUTHOR = ("no-rule", "no-trigger", "always-fires", "screen")


def check_workspace(root: Path) -> Iterator[Finding]:
    if whole := (root / SETTINGS_FILE).exists():
        try:
            parse_settings(read_bounded(root / SETTINGS_FILE, MAX_TOML_BYTES))
        except FormatError as error:
            yield from_error("settings", SETTINGS_FILE, error)
            return
    folder = None if whole else root / LESSONS if (root / LESSONS).is_dir() else root
    networks = load_settings(root, lessons=folder)
    if folder == root and not any(own_files(networks[0])):
        raise UsageError(f"{root} is no network or workspace, and holds no lesson")
    standing = standing_texts(FolderTree(networks[0].root))
    for found in (
        *_check_own(networks[0], standing),
        *(found for settings in networks for found in _check_copies(settings)),
        *(_check_ledger(networks[0]) if whole else ()),
    ):
        path = os.path.relpath(networks[0].root / found.path, root)
        yield replace(found, path=Path(path).as_posix())


def _check_own(settings: Settings, standing: dict[str, str]) -> Iterator[Finding]:
    refs = {}
    for file in walk(settings.lessons):
        if file.is_symlink() and is_lesson_file(file.name):
            message = "it is a symlink, which sync never publishes"
            yield replace(
                finding("file-mode", settings.relative(file), message), severity="warning"
            )
    for file in own_files(settings):
        path, rule = settings.relative(file), "name"
        try:
            ref = refs[path] = Ref.of(
                settings.agent or DEFAULT_AGENT, lesson_path_parts(file, settings)
            )
            rule = "lesson-format"
            lesson, found = check_text(path, read_bounded(file, MAX_FILE_BYTES), standing)
            private = lesson and not (lesson.shared and lesson.active)
            yield from (it for it in found if not (private and it.rule == "secret"))
            if lesson:
                rule = "lesson-schema"
                check_share(lesson, settings)
                metadata_for(lesson, ref, now(), None)
        except FormatError as error:
            yield from_error(rule, path, error)
    yield from collisions((), refs)  # sync publishes every path in lower case


def _check_copies(settings: Settings) -> Iterator[Finding]:
    for ref in adopted_refs(settings):
        file = copy_path(settings, ref)
        try:
            read_copy(settings, ref)
            _, found = check_text(settings.relative(file), read_bounded(file, MAX_FILE_BYTES), {})
            yield from (it for it in found if it.rule not in _FOR_THE_AUTHOR)
        except FormatError as error:
            yield from_error("lesson-format", settings.relative(file), error)


def _check_ledger(settings: Settings) -> Iterator[Finding]:
    for fault in verify(settings).faults:
        message = fault.reason.removeprefix(f"line {fault.line}: ")
        yield finding("ledger", fault.path, message, fault.line or 1)
