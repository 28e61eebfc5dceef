"""How results read, where more than one command gives them."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from lessonnet.cli.output import (
    complain,
    count,
    inert,
    print_json,
    say,
    say_inert,
    side_by_side,
    table,
    warn,
)
from lessonnet.trust.bands import band
from lessonnet.workspace.lesson_files import ADOPTED_COPY
from lessonnet.workspace.results import Decision, Skip

if TYPE_CHECKING:
    from lessonnet.hosts.install import Installation
    from lessonnet.workspace.adopt.by_hand import AdoptResult
    from lessonnet.workspace.adopt.review import Review
    from lessonnet.workspace.catalog import Listing

MAX_NAMED = 10


def listings(found: Sequence[Listing], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json(found)
    elif not found:
        complain(if_none)
    else:
        table(
            ("ref", "title", "confidence", "claim", "adopters", "adopted"),
            (
                (
                    listing.ref,
                    listing.title,
                    confidence(listing.confidence, listing.disputed),
                    f"{listing.claimed_confidence:.2f}",
                    str(listing.adoption_count),
                    "yes" if listing.adopted else "",
                )
                for listing in found
            ),
        )


def refs(verb: str, names: Sequence[str], colour: str | None = None) -> None:
    if names:
        say(f"{verb} {count(len(names), 'lesson')}:", colour)
    for name in names:
        say(f"  {name}")


def skipped(skips: Sequence[Skip]) -> None:
    """Name each broken file. Those left out on purpose are counted, when there are many."""
    by_reason = defaultdict(list)
    for skip in skips:
        if not skip.error and skip.reason != ADOPTED_COPY:
            by_reason[skip.reason].append(skip.path)
    for reason, paths in by_reason.items():
        for what in paths if len(paths) <= 3 else [count(len(paths), "file")]:
            say(f"Skipped {what}: {reason}")
    for skip in skips:
        if skip.error:
            complain(f"error: {skip.path}: {skip.reason}")


def warnings(found: Sequence[str]) -> None:
    for warning in found:
        warn(warning)


def problems(found: Sequence[Skip], most: int | None = MAX_NAMED) -> None:
    for problem in found[:most]:
        warn(f"skipped the network's {problem.path}: {problem.reason}")
    if rest := len(found) - len(found[:most]):
        warn(f"and {rest} more, which `lessonnet status` lists")


def reviews(found: Sequence[Review], as_json: bool) -> None:
    if as_json:
        print_json(found)
    else:
        for review in found:
            _review(review)
        valid = [review for review in found if review.valid]
        held = sum(_needs_a_look(it) and not it.adopted for it in valid)
        look = f"; {held} of those {'needs' if held == 1 else 'need'} a look" if held else ""
        say(f"{len(valid)} of {count(len(found), 'lesson')} valid{look}.")
    if not all(review.valid for review in found):
        sys.exit(1)


def _needs_a_look(review: Review) -> bool:
    return bool(review.conflicts or review.flags)


def _review(review: Review) -> None:
    needs_a_look = _needs_a_look(review)
    verdict = "adopted" if review.adopted else "needs a look" if needs_a_look else "valid"
    colour = "yellow" if needs_a_look else "green"
    say(
        f"{review.ref}: {verdict if review.valid else 'not valid'}",
        colour if review.valid else "red",
    )
    _facts("title", [review.title])
    _facts("rule", [review.rule])
    if review.confidence is not None:
        claim = f"claimed {review.claimed_confidence:.2f}"
        standing = confidence(review.confidence, review.disputed)
        _facts("evidence", [f"{standing}; {claim}; {count(review.adoption_count, 'adopter')}"])
    for conflict in review.conflicts:
        _facts("conflict", [str(conflict)])
        side_by_side(("This rule:", "That rule:"), (conflict.rule, conflict.local_rule), indent=4)
        _facts("model", [conflict.judged or ""])
        _facts("both on", [", ".join(conflict.shared_triggers)])
    _facts("nearest", review.nearest)
    _facts("warning", review.warnings)
    said = {*review.flags, *map(str, review.conflicts)}
    _facts("policy", ["would adopt it" if review.auto_adopt else "would not adopt it"])
    _facts("reason", [reason for reason in review.reasons if reason not in said])
    say()


def _facts(label: str, lines: Sequence[str]) -> None:
    for line in filter(None, lines):
        say(f"  {label + ':':10}{line}")


def confidence(value: float, disputed: bool) -> str:
    return f"{value:.2f} {band(value)}{', disputed' if disputed else ''}"


def decision(verb: str, decided: Decision, colour: str = "yellow") -> None:
    heading = click.style(inert(f"{verb} {decided.ref}:"), fg=colour)
    say_inert("\n  ".join([heading, *map(inert, decided.reasons)]))


def backups(paths: Sequence[str]) -> None:
    for path in paths:
        say(f"Kept the edited copy as {path}")


def adoption(result: AdoptResult, as_json: bool, dry_run: bool, by_policy: bool = False) -> None:
    """The policy's holding a lesson back is its job, and no failure."""
    verb = "Would adopt" if dry_run else "Adopted"
    if as_json:
        print_json(result)
    else:
        for held in result.held:
            decision("Held", held)
        for ref in result.adopted if by_policy else ():
            decision(verb, Decision(ref, result.reasons[ref]), "green")
        refs(verb, [] if by_policy else result.adopted, "green")
        backups(result.backups)
        if result.unchanged:
            say(f"Already adopted: {count(len(result.unchanged), 'lesson')}.")
        if not (result.adopted or result.unchanged or result.held):
            say("Nothing to adopt.")
        warnings(result.warnings)
    if result.held and not by_policy:
        sys.exit(1)


def installation(result: Installation, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    for line in [f"Changed {path}." for path in result.changed] or ["Nothing had to change."]:
        say(line)
    for note in result.notes:
        say(note)
