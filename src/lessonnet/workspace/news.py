"""What a sync tells the person: what arrived, what went out in their name, and what keeps failing.

A notice names lessons by their refs, and quotes none of their text.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from shlex import quote
from textwrap import shorten

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.layers import personal_root
from lessonnet.workspace.notices import leave_notice, withdraw_notice
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings, read_settings
from lessonnet.workspace.sync_record import SyncRecord
from lessonnet.workspace.sync_result import SyncResult

FAILURES_BEFORE_NOTICE = 3
"""A laptop is offline now and then, so a failure or two is not worth a word."""

_NEWS = "news"
_FAILING = "failing"
_MAX_REFS_NAMED = 3
_MAX_CAUSE_CHARACTERS = 400
_HEADINGS = ("arrived", "updated", "disabled", "held")


def note_received(settings: Settings, result: SyncResult, index: NetworkIndex) -> None:
    """Leave one line on what a sync received from a network, merged with any that is unread.

    A lesson that stays held is told of once for each of its revisions.
    """
    if not settings.policy.trust and not settings.is_personal:
        return
    file = settings.local / "news.json"
    unread, told = _load_news(file)
    network = settings.network_name
    held: dict[str, str] = {}
    for decision in result.held:
        if entry := index.entry(decision.ref):
            held[f"{entry.ref}@{entry.revision}"] = entry.ref
    news: dict[str, list[str]] = {
        "arrived": [*result.adopted, *(decision.ref for decision in result.enabled)],
        "updated": result.updated,
        "disabled": [decision.ref for decision in result.disabled],
        "held": [ref for key, ref in held.items() if key not in told.get(network, ())],
    }
    if not any(news.values()):
        return

    if not withdraw_notice(settings.root, _NEWS):
        unread = {}
    for heading, refs in news.items():
        for ref in _qualified(refs, settings):
            is_new_to_reader = heading == "updated" and unread.get(ref) == "arrived"
            unread[ref] = "arrived" if is_new_to_reader else heading
    told[network] = sorted(held)
    leave_notice(settings.root, _news_line(unread), name=_NEWS)
    write_atomically(file, dump_stored({"unread": unread, "told": told}))


def note_published(settings: Settings, result: SyncResult, network: str) -> None:
    """Tell the person at once what a sync changed in their name, whichever workspace it ran in."""
    changes = {
        "published": [ref for ref in result.published if ref not in result.moved.values()],
        "renamed": list(result.moved),
        "retired": [ref for ref in result.retired if ref not in result.moved],
    }
    done = [f"{verb} {_listed(refs)}" for verb, refs in changes.items() if refs]
    if not done or not _is_in_persons_name(settings):
        return
    line = f"lessonnet: in your name, {' and '.join(done)} in {network}."
    if changes["published"]:
        line += " To take one back, write `share: false` in its file and run `lessonnet sync`."
    leave_notice(personal_root(), line, urgent=True)


def note_background_failure(root: Path, cause: str) -> None:
    """Count a failed background sync, and tell the person when it has become a habit."""
    record = SyncRecord.load(root)
    record.background_failures += 1
    if record.background_failures == FAILURES_BEFORE_NOTICE:
        where = "" if root == personal_root() else f" in {quote(str(root))}"
        line = (
            f"lessonnet: the background sync has failed {FAILURES_BEFORE_NOTICE} times in a row: "
            f"{shorten(cause, _MAX_CAUSE_CHARACTERS).rstrip('.')}. "
            f"To try again, run `lessonnet sync`{where}."
        )
        leave_notice(root, line, name=_FAILING)
    record.save(root)


def note_recovery(root: Path) -> None:
    """Forget the background sync's failures, now that a sync has worked for every network."""
    record = SyncRecord.load(root)
    if record.background_failures:
        withdraw_notice(root, _FAILING)
        record.background_failures = 0
        record.save(root)


def _is_in_persons_name(settings: Settings) -> bool:
    if settings.is_personal:
        return True
    try:
        file = read_settings(personal_root() / SETTINGS_FILE)
    except UsageError:
        return False
    networks = (file.default_network, *file.other_networks.values())
    return any(network.agent == settings.agent for network in networks)


def _load_news(file: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Return the heading of each ref in the last line, and each network's holds that were told."""
    with suppress(FormatError, AttributeError, KeyError, TypeError):
        stored = load_stored(read_bounded(file, MAX_JSON_BYTES))
        told = {network: list(keys) for network, keys in stored["told"].items()}
        return dict(stored["unread"].items()), told
    return {}, {}


def _news_line(unread: dict[str, str]) -> str:
    parts = []
    for heading in _HEADINGS:
        if refs := [ref for ref in unread if unread[ref] == heading]:
            noun = "lesson" if len(refs) == 1 else "lessons"
            parts.append(f"{len(refs)} {noun} {heading} ({_listed(refs)})")
    return f"lessonnet: {'; '.join(parts)}. `lessonnet status` says more."


def _qualified(refs: Iterable[str], settings: Settings) -> list[str]:
    prefix = "" if settings.is_default else f"{settings.network_name}:"
    return [prefix + ref for ref in refs]


def _listed(refs: Collection[str]) -> str:
    named = ", ".join(list(refs)[:_MAX_REFS_NAMED])
    others = len(refs) - _MAX_REFS_NAMED
    return f"{named} and {others} more" if others > 0 else named
