"""Adopting by policy."""

from dataclasses import replace

from lessonnet.errors import FormatError
from lessonnet.network.index import IndexedLesson
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.by_hand import AdoptResult, concerns, install
from lessonnet.workspace.adopt.candidates import Candidate, from_network
from lessonnet.workspace.adopt.probation import ON_PROBATION, start_probations
from lessonnet.workspace.adopt.review import ALL_CLEAR, Review, Reviewer
from lessonnet.workspace.adopt.update import merge_revision
from lessonnet.workspace.results import Decision

BATCH = 50
MAX_DECLINED = 1000
"""How many lessons are declined by name. In a large network, the rest are counted."""


def adopt_by_policy(holdings: AdoptedLessons) -> AdoptResult:
    return _Run(holdings).run()


def adopt_and_explore(holdings: AdoptedLessons) -> AdoptResult:
    result = (run := _Run(holdings)).run()
    if run.unnamed:
        result.warnings.append(f"{run.unnamed} more lessons were passed over, unnamed")
    started = start_probations(holdings)
    return replace(
        result,
        adopted=result.adopted + started,
        held=[held for held in result.held if held.ref not in started],
        reasons=result.reasons | {ref: [ON_PROBATION] for ref in started},
    )


class _Run:
    def __init__(self, holdings: AdoptedLessons) -> None:
        self._holdings = holdings
        self._index = holdings.index
        self._policy = holdings.settings.policy
        self._reviewer = Reviewer(holdings)
        self._result = AdoptResult()
        self._taken: set[str] = set()
        self.unnamed = 0

    def run(self) -> AdoptResult:
        policy = self._policy
        thresholds = (policy.confidence_above, policy.adopters_above)
        passing = self._index.passing(*thresholds)
        eligible = [entry for entry in passing if self._sift(entry)]
        while eligible and not self._is_full:
            self._decide(eligible[:BATCH])
            del eligible[:BATCH]
        for entry in eligible:
            self._decline(entry, [self._cap])
        failing = self._index.failing(*thresholds, limit=MAX_DECLINED)
        for entry in failing:
            self._sift(entry)
        self.unnamed += self._index.size()[0] - len(passing) - len(failing)
        if not passing and (advice := policy.out_of_reach(self._other_voters())):
            self._result.warnings.append(advice)
        return self._result

    def _other_voters(self) -> int:
        others = self._index.agents() - {self._holdings.settings.member}
        return len(set(map(self._index.config.voter, others)) - {None})

    @property
    def _is_full(self) -> bool:
        return len(self._result.adopted) >= self._policy.max_per_run

    @property
    def _cap(self) -> str:
        return f"this run has adopted its `max_per_run` of {self._policy.max_per_run}"

    def _sift(self, entry: IndexedLesson) -> bool:
        """Decline what can be declined unread, and say whether the lesson is worth reading."""
        copy = self._holdings.copies.get(entry.ref)
        if entry.ref.agent == self._holdings.settings.member:
            return False
        if copy and copy.revision == entry.revision:
            return False
        _, unmet = self._policy.thresholds(entry.confidence, entry.adopters)
        if against := self._reviewer.bars(entry.ref, entry.revision) + unmet:
            self._decline(entry, against)
        return not against

    def _decide(self, entries: list[IndexedLesson]) -> None:
        refs = [entry.ref for entry in entries]
        found = {it.ref: it for it in from_network(self._index, refs, self._holdings.settings)}
        # A sync beside this one may have moved the index on since the entries were read.
        entries = [
            entry
            for entry in entries
            if entry.ref in found and found[entry.ref].published.lesson.revision == entry.revision
        ]
        reviews = self._reviewer.one_by_one([found[entry.ref] for entry in entries])
        for entry in entries:
            against = [self._cap] if self._is_full else self._against(next(reviews))
            if against := against or self._take(entry, found[entry.ref]):
                self._decline(entry, against)

    def _against(self, review: Review) -> list[str]:
        return concerns(review, self._taken) if review.valid else review.reasons

    def _take(self, entry: IndexedLesson, candidate: Candidate) -> list[str]:
        """Returns what went wrong, if anything did."""
        met, _ = self._policy.thresholds(entry.confidence, entry.adopters)
        reasons = [*met, ALL_CLEAR]
        if against := self._holdings.gate(candidate):
            return against
        try:
            if copy := self._holdings.copies.get(entry.ref):
                merge_revision(self._holdings, copy, candidate, reasons, automatic=True)
            else:
                install(self._holdings, candidate, reasons, by="policy")
        except FormatError as error:
            return [str(error)]
        self._result.adopted.append(entry.ref)
        self._result.reasons[entry.ref] = reasons
        self._taken.add(self._reviewer.library.path_of(entry.ref))
        return []

    def _decline(self, entry: IndexedLesson, reasons: list[str]) -> None:
        if len(self._result.held) >= MAX_DECLINED:
            self.unnamed += 1
            return
        self._result.held.append(Decision(entry.ref, reasons))
        self._holdings.decline(entry.ref, entry.revision, reasons)
