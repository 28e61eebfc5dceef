"""Nothing in a personal workspace is published until it is shared, and then at once."""

import pytest

from support.authors import Author
from support.fleet import Hub, reasons, write
from support.lessons import lesson

PNPM = ("Use pnpm here.", "--command", "npm install")
REF = "pat/general/use-pnpm-here"


@pytest.fixture
def pat(tmp_path, hub):
    return Author(tmp_path / "pat", "pat", hub.path)


@pytest.fixture
def team(tmp_path, pat):
    team = Hub(tmp_path / "team.git")
    pat.json("network", "add", "team", team.path, "--publish", "direct")
    return team


def lessons_in(hub, agent="pat"):
    files = hub.files() if hub.tip else []
    return [path for path in files if f"/{agent}/" in path and path.endswith(".md")]


def test_only_what_is_shared_is_published_and_at_once(pat, hub, bob):
    pat.add("Water the ferns.")
    assert "Published 1 lesson" in pat.run("add", *PNPM, "--share").stdout
    assert lessons_in(hub) == [f"agents/{REF}.md"]
    assert "shared_by" not in hub.read(f"agents/{REF}.md")
    assert pat.json("share", REF)["unchanged"] == [REF]
    assert pat.json("validate")[0]["path"] == "lessons/water-the-ferns.md"
    assert pat.json("share", "lessons/water-the-ferns.md")["published"]
    assert bob.json("adopt", REF)["adopted"] == [REF]


def test_a_shared_lesson_can_be_edited_moved_and_taken_back(pat):
    pat.add(*PNPM, "--share")
    file = pat.lessons / "use-pnpm-here.md"
    pat.edit(file, "npm install", "npm ci")
    assert pat.sync()["published"] == [REF]
    file = file.rename(pat.lessons / "pnpm.md")
    assert pat.sync()["moved"] == {REF: "pat/general/pnpm"}
    pat.edit(file, 'share: ["default"]', "share: false")
    assert pat.sync()["retired"] == ["pat/general/pnpm"]
    assert pat.json("share", file)["published"] == ["pat/general/pnpm"]


def test_offline_the_next_sync_publishes(pat, hub):
    with hub.offline():
        assert "next sync" in pat.run("add", *PNPM, "--share").stdout
        assert pat.json("share", REF)["waiting"] == [REF]
    assert pat.sync()["published"] == [REF]


def test_no_network_a_read_only_one_and_a_refusal_are_said(pat, hub, tmp_path):
    alone = Author(tmp_path / "sam", "sam")
    assert "nothing left this machine" in alone.warnings(*PNPM, "--share")
    pat.json("config", "publish", "never")
    assert "read-only" in pat.warnings(*PNPM, "--share")
    pat.json("config", "publish", "direct")
    with hub.hook("pre-receive", "echo closed today; exit 1"):
        assert "closed today" in pat.run("share", REF, code=1).stderr
    assert not hub.tip


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("status: draft\n", "accept"),
        ("status: archived\n", "archived"),
        ("network: {agent_origin: bob}\n", "bob's lesson"),
        ("note: ghp_" + "x7Kq9Lm2Np4Rs6Tv8Wy0Zb3Cd5Fg1Hj7Kl9M\n", "looks like"),
        ("share: [gone]\n", "--network"),
    ],
)
def test_if_one_cannot_be_shared_none_is(pat, extra, message):
    good = pat.write("good.md")
    bad = pat.write("bad.md", lesson(extra=extra))
    before = good.read_text()
    assert message in pat.json("share", good, bad, code=1)["error"]
    assert good.read_text() == before


def test_a_projects_file_is_not_taken_for_the_persons_of_that_name(pat, hub):
    pat.add(*PNPM)
    pat.add(*PNPM, "--project")
    assert "project's" in pat.json("share", "lessons/use-pnpm-here.md", code=1)["error"]
    assert not hub.tip


def test_a_file_keeps_its_comments_whatever_its_line_ends(pat):
    text = "\ufeff" + lesson(extra="# Mine.\nshare: no\n").replace("\n", "\r\n")
    file = pat.write("x.md", text)
    assert pat.json("share", file)["published"] == ["pat/general/x"]
    assert "# Mine." in file.read_text()


def test_sharing_with_one_network_leaves_the_others_alone(pat, hub, team):
    pat.add(*PNPM, "--share", "--network", "team")
    assert pat.json("share", REF)["unchanged"] == [f"team:{REF}"]
    assert pat.sync()["skipped"] == []
    assert (len(lessons_in(hub)), len(lessons_in(team))) == (0, 1)
    assert pat.json("share", REF, "--network", "default")["published"] == [REF]
    assert pat.sync()["retired"] == []


def test_a_private_lesson_is_named_by_status_and_not_by_every_sync(pat):
    pat.add(*PNPM)
    pat.write("by-hand.md")
    assert "Skipped" not in pat.run("sync").output
    assert "lessonnet share" in pat.run("status").output
    assert ["lessonnet share" in reason for reason in reasons(pat.sync()).values()] == [True] * 2


def test_however_a_lesson_got_there_it_stays_private(pat, hub, team, join, tmp_path):
    sam = Author(tmp_path / "sam", "sam", hub.path)
    pat.write("sent.md", sam.add(*PNPM, "--share").text)
    published = hub.read("agents/sam/general/use-pnpm-here.md")
    pat.write("published.md", published)
    pat.write("stripped.md", published.replace("  agent_origin: sam\n", ""))
    pat.write("eager.md", lesson("eager", extra="share: true\n"))

    bob = join("bob", network=team.path)
    bob.publish("tools/x.md")
    sam.add("Oil each hinge.", "--share")
    sam.add("Water the ferns.", "--share")
    sam.json("export", "-o", tmp_path / "exported")
    pat.sync()
    for ref in ("team:bob/tools/x", "sam/general/oil-each-hinge"):
        pat.json("adopt", ref, "--force")
        pat.json("fork", ref)
    pat.json(
        "import", "--adopt", "-f", "--lesson", tmp_path / "exported/general/water-the-ferns.md"
    )

    write(pat.root / "s/SKILL.md", "---\nname: s\ndescription: Do it.\nshare: [default]\n---\nDo.")
    pat.json("convert", "--from", "s")
    entry = ("--objective", "A", "--outcome", "B", "--lesson", "Always quote paths with spaces.")
    pat.json("fleet", "log", *entry)
    [draft] = pat.json("learn", "--from", "LOG.md")
    pat.json("accept", draft["path"])

    assert pat.sync()["published"] == []
    assert lessons_in(hub) == lessons_in(team) == []
    assert pat.json("export")["exported"] == []
    assert "lessonnet share" in reasons(pat.sync())["lessons/sent.md"]
    assert pat.json("share", "lessons/tools/x.md")["published"] == ["team:pat/tools/x"]
