"""How results read, where more than one command gives them."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from lessonnet.cli.output import complain, count, print_json, say, table
from lessonnet.workspace.adopt import AdoptResult
from lessonnet.workspace.catalog import Listing
from lessonnet.workspace.review import Review
from lessonnet.workspace.survey import Skip

MAX_NAMED = 10


def listings(found: Sequence[Listing], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json(found)
    elif not found:
        complain(if_none)
    else:
        table(
            ("ref", "title", "confidence", "adopters", "adopted"),
            (
                (
                    listing.ref,
                    listing.title,
                    f"{listing.confidence:.2f} {listing.band}",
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
        if not skip.error:
            by_reason[skip.reason].append(skip.path)
    for reason, paths in by_reason.items():
        for what in paths if len(paths) <= 3 else [count(len(paths), "file")]:
            say(f"Skipped {what}: {reason}")
    for skip in skips:
        if skip.error:
            complain(f"error: {skip.path}: {skip.reason}")


def warnings(found: Sequence[str]) -> None:
    for warning in found:
        complain(f"warning: {warning}")


def problems(found: Sequence[Skip], most: int | None = MAX_NAMED) -> None:
    for problem in found[:most]:
        complain(f"warning: skipped the network's {problem.path}: {problem.reason}")
    if rest := len(found) - len(found[:most]):
        complain(f"warning: and {rest} more, which `lessonnet status` lists")


def reviews(found: Sequence[Review], as_json: bool) -> None:
    if as_json:
        print_json(found)
    else:
        for review in found:
            _review(review)
        say(f"{sum(review.valid for review in found)} of {count(len(found), 'lesson')} valid.")
    if not all(review.valid for review in found):
        sys.exit(1)


def _review(review: Review) -> None:
    verdict = ("adopted" if review.adopted else "valid") if review.valid else "not valid"
    say(f"{review.ref}: {verdict}", "green" if review.valid else "red")
    for label, lines in (
        ("title", [review.title]),
        ("rule", [review.rule]),
        ("reason", review.reasons),
        ("warning", review.warnings),
    ):
        for line in filter(None, lines):
            say(f"  {label + ':':9}{line}")
    say()


def adoption(result: AdoptResult, as_json: bool, dry_run: bool) -> None:
    if as_json:
        print_json(result)
    else:
        refs("Would adopt" if dry_run else "Adopted", result.adopted, "green")
        for backup in result.backups:
            say(f"Kept the edited copy as {backup}")
        if result.unchanged:
            say(f"Already adopted: {count(len(result.unchanged), 'lesson')}.")
        for held in result.held:
            say(f"Held {held.ref}:", "yellow")
            for reason in held.reasons:
                say(f"  {reason}")
        if not (result.adopted or result.unchanged or result.held):
            say("Nothing to adopt.")
    if result.held:
        sys.exit(1)
