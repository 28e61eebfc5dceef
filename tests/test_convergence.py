"""Any order of publishing, editing, deleting, renaming, adopting, dropping and syncing."""

import os
import shutil
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from lessonnet import Workspace
from lessonnet.protocol.lesson import parse_lesson
from support.fleet import Hub, write
from support.lessons import lesson

AUTHORS, ADOPTERS = ("alice/desk", "alice/laptop"), ("bob/desk", "bob/laptop")
picks = st.integers(0, 5)


class Fleet(RuleBasedStateMachine):
    """Alice writes and bob adopts, each on two machines."""

    def __init__(self):
        super().__init__()
        self.folder = Path(mkdtemp(dir=Path.cwd()))
        self.hub = Hub(self.folder / "network.git")
        self.machines = {
            name: Workspace.init(
                self.folder / name, agent=name.split("/")[0], network=self.hub.path
            )
            for name in AUTHORS + ADOPTERS
        }
        self.serial = count()
        self.authored = {}
        self.notes = set()

    def files(self, machine):
        return sorted((self.machines[machine].root / "lessons").rglob("*.md"))

    def pick(self, machine, number):
        files = self.files(machine)
        return [files[number % len(files)]] if files else []

    def put(self, file, text):
        self.authored[write(file, text)] = text

    @initialize()
    def begin_with_a_lesson_everywhere(self):
        for machine in AUTHORS:
            self.put(
                self.machines[machine].root / "lessons/tools/first.md", lesson() + "\n\nEnd.\n"
            )
            self.sync(machine)
        for machine in ADOPTERS:
            self.adopt(machine, 0)

    @rule(machine=st.sampled_from(AUTHORS))
    def publish(self, machine):
        name = f"n{next(self.serial)}"
        self.put(
            self.machines[machine].root / f"lessons/tools/{name}.md", lesson(name) + "\nEnd.\n"
        )
        self.sync(machine)

    @rule(machine=st.sampled_from(AUTHORS), number=picks, then_sync=st.booleans())
    def edit(self, machine, number, then_sync):
        for file in self.pick(machine, number):
            self.put(file, file.read_text().replace("Do ", f"Do {next(self.serial)} "))
        if then_sync:
            self.sync(machine)

    @rule(machine=st.sampled_from(AUTHORS), number=picks, rename=st.booleans())
    def delete_or_rename(self, machine, number, rename):
        for file in self.pick(machine, number):
            text = self.authored.pop(file)
            file.unlink()
            if rename:
                self.put(file.with_stem(f"n{next(self.serial)}"), text)
        self.sync(machine)

    @rule(machine=st.sampled_from(ADOPTERS), number=picks)
    def adopt(self, machine, number):
        self.sync(machine)
        if found := self.machines[machine].lessons():
            self.machines[machine].adopt(found[number % len(found)].ref)

    @rule(machine=st.sampled_from(ADOPTERS), number=picks, clash=st.booleans())
    def edit_a_copy(self, machine, number, clash):
        for file in self.pick(machine, number):
            note, place = f"note-{next(self.serial)}.", "Do " if clash else "End."
            file.write_text(file.read_text().replace(place, f"{place}{note} ", 1))
            self.notes.add((machine, note))

    @rule(machine=st.sampled_from(ADOPTERS), number=picks)
    def drop(self, machine, number):
        for file in self.pick(machine, number):
            self.machines[machine].drop(file)

    @rule(machine=st.sampled_from(ADOPTERS))
    def update(self, machine):
        self.sync(machine)
        self.machines[machine].update()

    @rule(machine=st.sampled_from(AUTHORS + ADOPTERS))
    def sync(self, machine):
        self.machines[machine].sync(prune=True)

    @invariant()
    def no_edit_is_lost_and_no_marker_is_live(self):
        assert all(file.read_text() == text for file, text in self.authored.items())
        for machine, note in self.notes:
            assert any(note in f.read_text() for f in self.machines[machine].root.rglob("*.md"))
        for file in (file for machine in ADOPTERS for file in self.files(machine)):
            assert "<<<<<<<" not in file.read_text()

    def teardown(self):
        # Authors last, so that the second round's snapshots count the first's adoptions.
        for machine in (*AUTHORS, *ADOPTERS, *ADOPTERS, *AUTHORS):
            self.sync(machine)
        results = {name: machine.sync() for name, machine in self.machines.items()}
        assert [result.commit for result in results.values()] == [None] * 4
        self.no_edit_is_lost_and_no_marker_is_live()

        reader = self.machines["bob/desk"]
        listed = {found.ref: found for found in reader.lessons()}
        reader.fetch(rebuild=True)
        assert list(listed.values()) == reader.lessons()
        for machine in AUTHORS:
            explained = {Path(skip.path).name for skip in results[machine].skipped}
            for file in self.files(machine):
                found = listed.get(f"alice/tools/{file.stem}")
                published = found and found.revision == parse_lesson(file.read_text()).revision
                assert published or file.name in explained
        copies = [copy for name in ADOPTERS for copy in self.machines[name].status().adopted]
        assert all(copy.disabled for copy in copies if copy.ref not in listed)
        holding = {copy.revision for copy in copies if not (copy.edited or copy.disabled)}
        assert all(it.adoption_count == (it.revision in holding) for it in listed.values())
        assert all(machine.verify_ledger().ok for machine in self.machines.values())
        shutil.rmtree(self.folder)


def test_everyone_converges_and_no_local_edit_is_lost():
    examples = int(os.environ.get("LESSONNET_EXAMPLES", "12"))
    run_state_machine_as_test(
        Fleet, settings=settings(max_examples=examples, stateful_step_count=20)
    )
