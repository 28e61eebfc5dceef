"""Share lessons between AI agents through a plain git repository.

The names in `__all__` are the public API, and every module is private. All but the errors load
on first use, so that importing the package costs a command nothing.
"""

from typing import TYPE_CHECKING

from lessonnet.errors import LessonnetError, UnknownLessonError, UnreachableError, UsageError

if TYPE_CHECKING:
    from lessonnet.api.learning import Learned
    from lessonnet.api.recalling import Recall
    from lessonnet.api.workspace import Workspace
    from lessonnet.learn.loop import Cycle
    from lessonnet.recall.outcome import Outcome
    from lessonnet.recall.prune import PruneResult
    from lessonnet.trust.guard import Proof
    from lessonnet.workspace.adopt import AdoptResult
    from lessonnet.workspace.audit import LedgerCheck
    from lessonnet.workspace.catalog import Details, Listing
    from lessonnet.workspace.export import ExportResult
    from lessonnet.workspace.local import Dropped, Feedback, Forked
    from lessonnet.workspace.review import Review
    from lessonnet.workspace.status import Status
    from lessonnet.workspace.sync import SyncResult
    from lessonnet.workspace.update import UpdateResult

__all__ = [
    "AdoptResult",
    "Cycle",
    "Details",
    "Dropped",
    "ExportResult",
    "Feedback",
    "Forked",
    "Learned",
    "LedgerCheck",
    "LessonnetError",
    "Listing",
    "Outcome",
    "Proof",
    "PruneResult",
    "Recall",
    "Review",
    "Status",
    "SyncResult",
    "UnknownLessonError",
    "UnreachableError",
    "UpdateResult",
    "UsageError",
    "Workspace",
]

_HOMES = (
    *(
        "api.workspace",
        "workspace.adopt",
        "workspace.audit",
        "workspace.catalog",
        "workspace.export",
    ),
    *("workspace.local", "workspace.review", "workspace.status", "workspace.sync"),
    *("workspace.update", "api.recalling", "api.learning", "learn.loop"),
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"lessonnet.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
