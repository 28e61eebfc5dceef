"""Finding what a push did, if its answer never arrived and so nobody was told."""

from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.workspace.publish.baseline import UNCONFIRMED, baseline_path, load_baseline
from lessonnet.workspace.sync_result import SyncResult


def unconfirmed_changes(joined: JoinedNetwork) -> SyncResult:
    """Return what the fetched network shows that such a push published and retired."""
    result = SyncResult()
    if not joined.settings.is_personal:
        return result
    with joined.open_index(fetch=False) as index:
        baseline = load_baseline(baseline_path(joined.settings, joined.network.remote), index)
        for ref, last_sync in baseline.items():
            if last_sync.digest != UNCONFIRMED:
                continue
            pushed, *replaced = last_sync.revisions
            entry = index.entry(ref)
            if entry and entry.revision == pushed and pushed not in replaced:
                result.published.append(ref)
            elif replaced and not entry and index.tombstone(ref):
                result.retired.append(ref)
    return result
