"""Saying what applies in a folder, and what a sync would do, without doing it."""

from dataclasses import replace

from lessonnet.api.joined_network import JoinedNetwork, per_network
from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.api.own_lessons import own_lessons_elsewhere
from lessonnet.api.sharing import combine_reports
from lessonnet.errors import UnreachableError
from lessonnet.workspace.adopt.receive import receive
from lessonnet.workspace.drafts import draft_paths
from lessonnet.workspace.layers import PERSON
from lessonnet.workspace.status import Status, status


def workspace_status(networks: JoinedNetworks) -> Status:
    """Return one status for all the selected networks. One that is out of reach is no error."""
    statuses = {}
    for joined in networks.selected:
        try:
            statuses[joined] = _status_in(joined, fetch=True)
        except UnreachableError:
            statuses[joined] = _status_in(joined, fetch=False)
    total = replace(combine_reports(statuses), drafts=draft_paths(networks.settings))
    if not any(layer.kind == PERSON for layer in networks.layers):
        return total
    from lessonnet.api.layer_status import layer_status

    return replace(total, layers=[layer_status(layer, networks.start) for layer in networks.layers])


@per_network
def _status_in(joined: JoinedNetwork, *, fetch: bool) -> Status:
    network = joined.network
    with joined.open_adopted_lessons(dry_run=True, fetch=fetch) as adopted:
        found = status(adopted, network=network)
        if not joined.settings.policy.trust:
            return found
        # This changes the copies, though only in memory, so it comes last.
        return replace(found, held=receive(adopted, own_lessons_elsewhere(adopted)).held)
