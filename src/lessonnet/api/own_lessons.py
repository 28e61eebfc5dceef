"""The lessons that a person shared from another machine, which arrive here as adopted copies."""

from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.lesson_files import own_refs
from lessonnet.workspace.publish.baseline import GONE, baseline_path, load_baseline


def own_lessons_elsewhere(adopted: AdoptedLessons) -> set[str]:
    """Return the refs that are published in the person's name, and were not written here.

    Anyone who can push could use that name, so they arrive only where somebody is trusted.
    """
    settings = adopted.settings
    if not settings.member or not settings.policy.trust or not settings.is_personal:
        return set()
    refs = set(adopted.index.refs(f"{settings.member}/")) - own_refs(settings).keys()
    # A lesson whose file was just deleted here is about to be retired.
    baseline = load_baseline(baseline_path(settings, settings.remote), adopted.index)
    return refs - {ref for ref, last_sync in baseline.items() if last_sync.digest != GONE}


def release_superseded_copies(adopted: AdoptedLessons) -> None:
    """Remove the copy of each own lesson that now has a file here, which takes its place."""
    member = adopted.settings.member
    own_copies = [copy for copy in adopted.copies.values() if copy.ref.agent == member]
    if not own_copies or not adopted.settings.is_personal:
        return
    files = own_refs(adopted.settings)
    for copy in own_copies:
        if copy.ref in files:
            adopted.back_up(copy.ref)
            adopted.release(copy, "this workspace has the lesson's own file")
