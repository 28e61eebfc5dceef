"""Share lessons between AI agents through a plain git repository.

The names in `__all__` are the public API, and every module is private. All but the errors load
on first use, so that importing the package costs a command nothing.
"""

from typing import TYPE_CHECKING

from lessonnet.errors import LessonnetError, UnknownLessonError, UnreachableError, UsageError

if TYPE_CHECKING:
    from lessonnet.api import Workspace
    from lessonnet.workspace.adopt import AdoptResult
    from lessonnet.workspace.catalog import Details, Listing
    from lessonnet.workspace.export import ExportResult
    from lessonnet.workspace.review import Review
    from lessonnet.workspace.status import Status
    from lessonnet.workspace.sync import SyncResult

__all__ = [
    "AdoptResult",
    "Details",
    "ExportResult",
    "LessonnetError",
    "Listing",
    "Review",
    "Status",
    "SyncResult",
    "UnknownLessonError",
    "UnreachableError",
    "UsageError",
    "Workspace",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("lessonnet.api"), name)
