"""What lessonnet says to each kind of event, in the same words for every host."""

import time
from functools import partial
from pathlib import Path

from lessonnet.hosts.host import PROMPT, SESSION_END, SESSION_START, TOOL_CALL, TOOL_FAILURE, Event
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query, failure_query
from lessonnet.recall.recall import recall

SECONDS_FOR_INDEXING = 4
"""What cannot be indexed in this time is left to a process in the background."""


class Answer:
    """Text for the agent's model. If it `refuses` a tool call, the text is the reason."""

    def __init__(self, text: str = "", *, refuses: bool = False) -> None:
        self.text = text
        self.refuses = refuses


def answer(event: Event, root: Path, host: str, max_characters: int) -> Answer:
    """Act on an event in a workspace."""
    location = hurried_location(root)
    brief = ""
    if event.kind == SESSION_END:
        from lessonnet.hosts.sessions import end_session

        end_session(location, host, event.session)
        return Answer()
    if event.kind == SESSION_START:
        from lessonnet.hosts.sessions import start_session

        brief = start_session(location, host)

    query = query_for(event)._replace(
        cwd=event.cwd, max_characters=max_characters - len(brief), warn=partial(_log_skip, root)
    )
    # A stop must be remembered, or the agent could never get past it.
    session = event.session or ("no session" if event.kind == TOOL_CALL else None)
    chosen = recall(location, query, session)
    if not chosen:
        return Answer(brief)
    from lessonnet.recall.showing import refuses, text_for_agent

    can_remember = location.folder is not None
    if not can_remember:
        chosen = [choice.as_reminder() for choice in chosen]
    return Answer(text_for_agent(chosen) + brief, refuses=refuses(chosen))


def hurried_location(root: Path) -> IndexLocation:
    """Locate a workspace's index for a caller that an agent is waiting for."""
    return IndexLocation(root, deadline=time.monotonic() + SECONDS_FOR_INDEXING)


def query_for(event: Event) -> Query:
    if event.kind == SESSION_START:
        return Query(at_start=True)
    if event.kind == PROMPT:
        return Query(event.prompt)
    if event.kind == TOOL_CALL:
        return Query(command=event.command, edits=event.edits, reads=event.reads)
    if event.kind == TOOL_FAILURE:
        return failure_query(event.command, event.output, event.tools)
    return Query(output=event.output, finished_command=event.command)


def _log_skip(root: Path, message: str) -> None:
    from lessonnet.hosts.hook_log import log_failure

    log_failure(root, TimeoutError(message))
