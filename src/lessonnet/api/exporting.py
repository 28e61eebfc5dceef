"""Writing the agent's lessons to a plain folder."""

from pathlib import Path

from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.api.lesson_names import StrPath, locate
from lessonnet.workspace.publish.export import ExportResult, export


def export_lessons(
    networks: JoinedNetworks, output: StrPath, *, lesson: StrPath | None, force: bool, dry_run: bool
) -> ExportResult:
    """Export what the first selected network would get, or only the file `lesson`."""
    settings = networks.selected[0].settings
    file = None if lesson is None else Path(locate(lesson, settings.root)).resolve()
    return export(settings, Path(output).resolve(), file, force=force, dry_run=dry_run)
