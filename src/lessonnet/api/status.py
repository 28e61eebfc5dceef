"""Saying what a sync would do, without doing it."""

from lessonnet.api.joined_network import JoinedNetwork, per_network
from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.api.sharing import combine_reports
from lessonnet.errors import UnreachableError
from lessonnet.workspace.status import Status, status


def workspace_status(networks: JoinedNetworks) -> Status:
    """Return one status for all the selected networks. One that is out of reach is no error."""
    statuses = {}
    for joined in networks.selected:
        try:
            statuses[joined] = _status_in(joined, fetch=True)
        except UnreachableError:
            statuses[joined] = _status_in(joined, fetch=False)
    return combine_reports(statuses)


@per_network
def _status_in(joined: JoinedNetwork, *, fetch: bool) -> Status:
    network = joined.network
    with joined.open_adopted_lessons(dry_run=True, fetch=fetch) as adopted:
        return status(adopted, network=network)
