"""Two agents at work, and an account, kept apart from them, of what must be true."""

import json
import os
from itertools import count

from lessonnet.protocol.tombstones import parse_tombstones
from support.bench import bench
from support.child import kill, run
from support.fleet import Agent, git
from support.history import Project
from support.lessons import lesson, triggered

SEED = os.environ.get("LESSONNET_SEED", "0")
STEPS = {"sync": 46, "adopt": 27, "update": 29, "outcome": 10, "loop": 55}
"""About how many steps each command takes, as `support.child.Steps` counts them."""
COMMANDS = tuple(STEPS)
EDITED, TRIED = "alice/tools/edited", "alice/tools/tried"
LOOP_BRANCH = "lessonnet-loop"


class World:
    """Alice writes. Bob, who suffers the faults, adopts, edits, reports and publishes.

    The method named after a command gives it something to do, and returns its arguments.
    """

    def __init__(self, folder, hub, random, server=None):
        """With a server, Bob reaches the network by HTTP, so his full disk is not the remote's."""
        self.server, self._steps = server, dict(STEPS)
        self.hub, self.random, self._numbers = hub, random, count(1)
        self.alice = Agent(folder / "alice", "alice").init(hub.path)
        self.bob = Agent(folder / "bob", "bob").init(server.url if server else hub.path)
        self.own, self.retired, self.adopted, self.purged = {}, set(), {TRIED}, {}
        self.mine, self.theirs, self.results, self.advice = 0, 0, [], None
        self.project = None
        self.alice.write("tools/edited.md", lesson() + "Mine 0.\n\nA.\n\nB.\n\nTheirs 0.\n")
        self.alice.write("tools/tried.md", triggered("flaky widget", "Oil the widget."))
        self.alice.sync()
        self.bob.sync()
        self.bob.json("adopt", EDITED, TRIED)
        self.bob.run(*self.sync())

    def sync(self):
        name = f"notes/n{next(self._numbers)}"
        if len(self.own) > 2:
            gone = self.random.choice(sorted(self.own))
            self._delete(self.bob.lessons / f"{gone}.md")
            del self.own[gone]
            self.retired.add(gone)
        for path in (name, self.random.choice(sorted(self.own) or [name])):
            self.own[path] = lesson(path, f"Do {path} in way {next(self._numbers)}.")
            self.bob.write(f"{path}.md", self.own[path])
        self.alice.publish(f"news/{name}.md")
        return ("sync",)

    def adopt(self):
        paths = [f"more/m{next(self._numbers)}" for _ in range(2)]
        self.alice.publish(*(f"{path}.md" for path in paths))
        self.bob.sync("--pull-only")
        refs = [f"alice/{path}" for path in paths]
        self.adopted.update(refs)
        return ("adopt", *refs)

    def update(self):
        number = next(self._numbers)
        original = self.alice.lessons / "tools/edited.md"
        self.alice.edit(original, f"Theirs {self.theirs}.", f"Theirs {number}.")
        self.bob.edit(self.bob.copy(EDITED), f"Mine {self.mine}.", f"Mine {number}.")
        self.mine = self.theirs = number
        self.alice.sync()
        self.bob.sync("--pull-only")
        return ("update",)

    def outcome(self):
        session = f"run-{next(self._numbers)}"
        self.bob.run("recall", "a flaky widget", "--session", session)
        return self.ending(session)

    def ending(self, session):
        self.results.append(success := self.random.random() < 0.5)
        return ("outcome", "--session", session, "--success" if success else "--failure")

    def loop(self):
        """One edit is on offer. It mends ten cases, and half the time it breaks another."""
        if not self.project:
            self.project = Project(self.bob.root)
            self.project.git("add", "lessonnet.toml")
            self.project.git("commit", "-m", "Start")
        word, good = lesson(str(next(self._numbers))).split()[-1][:-1], self.random.random() < 0.5
        self.advice = word, good
        script = f"for n in range(10): case(n, '{word}' in text, feedback='Always use {word}.')\n"
        script += f"case('other', {good} or '{word}' not in text)"
        return ("loop", "--bench", bench(self.bob.root.parent, script))

    def purge(self):
        """Bob fetches a file. Then history is written anew without it, and Alice still has it."""
        self.alice.write(name := f"leaks/l{next(self._numbers)}.md")
        self.alice.sync()
        self.bob.sync()
        path = f"agents/alice/{name}"
        self.purged[path] = self.hub.git("rev-parse", f"main:{path}").strip()
        self.hub.commit({path: None})
        root = self.hub.git("commit-tree", "main^{tree}", "-m", "Start again").strip()
        self.hub.git("update-ref", "refs/heads/main", root)
        self.alice.sync()

    def kill(self, name):
        """One real kill. A command that ends before its kill comes is tried with new work."""
        code, random = 0, self.random
        while code is not None:
            arguments = getattr(self, name)()
            step, delay = random.randint(1, self._steps[name]), random.uniform(0, 0.004)
            point = step, random.choice([None, 0, delay]), random.random() < 0.5
            code, output, steps = run(self.bob, *arguments, fault=kill(*point))
            print(name, point, "killed" if code is None else f"ended after {steps} steps")
            assert not code, output
            self._steps[name] = steps or self._steps[name]
            self.recover(arguments)

    def recover(self, arguments):
        """The same command succeeds, with no help, and after a sync nothing is amiss."""
        self.bob.run(*arguments)
        if arguments[0] != "sync":
            self.bob.run("sync")
        self.check()

    def check(self):
        files = self.hub.files()
        self._check_lessons(files)
        self._check_evidence(files)
        reachable = self.hub.git("rev-list", "--objects", "--all") if self.purged else ""
        for path, blob in self.purged.items():
            assert path not in files
            assert blob not in reachable
        if self.advice:
            self._check_loop()

    def _delete(self, file):
        """Once the workspace is in git, a deletion retires a lesson only if it is committed."""
        if not self.project:
            file.unlink()
            return
        for command in ("add", "rm"):
            self.project.git(command, file)
            self.project.git("commit", "-m", "By hand")

    def _check_lessons(self, files):
        published = {path for path in files if path.startswith("agents/bob/notes/")}
        assert published == {f"agents/bob/{path}.md" for path in self.own}
        if self.retired:
            stones = parse_tombstones(
                self.hub.read("agents/bob/_meta/retired.json").encode(), "bob"
            )
            assert {f"bob/{path}" for path in self.retired} <= stones.keys()
        shown = self.hub.git("show", *(f"main:{path}" for path in published))
        for path, text in self.own.items():
            assert (self.bob.lessons / f"{path}.md").read_text() == text
            assert text.partition("\n---\n")[2] in shown
        copies = set((self.bob.lessons / "adopted").rglob("*.md"))
        assert copies == set(map(self.bob.copy, {EDITED, *self.adopted}))
        merged = f"Mine {self.mine}.\n\nA.\n\nB.\n\nTheirs {self.theirs}.\n"
        assert self.bob.copy(EDITED).read_text().endswith(merged)

    def _check_evidence(self, files):
        self.bob.run("ledger", "verify")
        lines = [
            line
            for file in self.bob.root.glob(".lessonnet/ledger/*.jsonl")
            for line in file.read_text().split("\n")[:-1]
        ]
        entries = list(map(json.loads, lines))
        outcomes = [entry["success"] for entry in entries if entry["kind"] == "outcome"]
        assert sorted(outcomes) == sorted(self.results)
        adoptions = [it["ref"] for it in entries if it["kind"] == "adopt" and it["ref"] != EDITED]
        assert sorted(adoptions) == sorted(self.adopted)
        records = [path for path in files if path.startswith("agents/bob/_meta/records/")]
        votes = [vote for path in records for vote in json.loads(self.hub.read(path))["votes"]]
        held = {vote["ref"] for vote in votes if vote.get("stance") == "adopted"}
        assert held - {EDITED} == self.adopted
        runs = sum(vote.get(arm, 0) for vote in votes for arm in ("shown", "withheld"))
        wins = sum(v.get(f"{arm}_successes", 0) for v in votes for arm in ("shown", "withheld"))
        assert (runs, wins) == (len(self.results), sum(self.results))

    def _check_loop(self):
        word, good = self.advice
        changes = self.project.git("diff", "main", LOOP_BRANCH)
        assert changes.count(f"+## Rule\n+Always use {word}.") == good, changes
        assert git("status", "--porcelain", "--untracked-files=no", cwd=self.bob.root) == ""
        subjects = self.project.git("log", "--format=%s", "main").splitlines()
        assert set(subjects) <= {"Start", "By hand"}
