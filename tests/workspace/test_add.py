"""`add`: a lesson from one sentence."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import frontmatter
import pytest
import skills_ref
from hypothesis import given
from hypothesis import strategies as st

import lessonnet
from lessonnet import UsageError, Workspace
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.workspace.composing import NewLesson, compose_lesson
from support.authors import Author
from support.fleet import git, snapshot, write

PNPM = ("Use pnpm here.", "--command", "npm install")
TOKEN = "ghp_" + "x7Kq9Lm2Np4Rs6Tv8Wy0Zb3Cd5Fg1Hj7Kl9M"


@pytest.fixture
def pat(tmp_path, hub):
    return Author(tmp_path / "pat", "pat", hub.path)


def test_a_lesson_is_active_private_and_for_this_repository(pat, hub):
    before = snapshot(pat.root)
    output = pat.run("add", *PNPM)
    file = pat.lessons / "use-pnpm-here.md"
    assert str(file) in output.stdout
    assert file.read_text() in output.stdout
    assert "lessonnet share pat/general/use-pnpm-here" in output.stdout
    assert not output.stderr
    assert snapshot(pat.root) == before
    assert pat.stops("npm install left-pad")
    assert pat.sync()["published"] == []
    pat.enter_repository("api", origin="https://forge.invalid/acme/api")
    assert not pat.stops("npm install left-pad")


def test_every_flag_reaches_its_key(pat):
    flags = "--command a1 --command a2 --edit bbb --error ccc --keyword ddd --example eee"
    lesson = pat.add("Mind it.", *flags.split(), "--path", "*.py", "--repo", "Acme/*", "--block")
    assert frontmatter.loads(lesson.text).metadata == {
        "status": "active",
        "match": {
            "commands": ["a1", "a2"],
            "edits": ["bbb"],
            "errors": ["ccc"],
            "keywords": ["ddd"],
            "examples": ["eee"],
        },
        "repos": ["acme/*"],
        "paths": ["*.py"],
        "action": "block",
        "share": False,
    }


@pytest.mark.parametrize(
    ("rule", "name", "title"),
    [
        ("Don't push to main. Open a PR.", "dont-push-to-main", "Don't push to main"),
        ("Use a logger, e.g. structlog.", "use-a-logger-e-g-structlog", None),
        ("这里使用 pnpm。不要用 npm。", "这里使用-pnpm", "这里使用 pnpm"),
        ("Пишите тесты!", "пишите-тесты", "Пишите тесты"),
        ("हमेशा परीक्षण लिखें।", "हमेशा-परीक्षण-लिखें", "हमेशा परीक्षण लिखें"),
        ("README", "readme-2", None),
        ("CON", "con_", None),
        ("../../etc/passwd", "etc-passwd", None),
        (
            "Regenerate the protobuf bindings after changing a schema, or the services will differ",
            "regenerate-the-protobuf-bindings-after",
            "Regenerate the protobuf bindings after changing a schema",
        ),
    ],
)
def test_the_name_and_the_title_come_from_the_sentence(pat, rule, name, title):
    added = pat.json("add", rule)
    assert added == {"path": str(pat.lessons / f"{name}.md"), "ref": f"pat/general/{name}"}
    lesson = parse_lesson(Path(added["path"]).read_text())
    assert (lesson.title, lesson.rule) == (title or rule.rstrip("."), rule)


AWKWARD = ["---", "\n", "share: true", ": ", " #", "'", '"', "\\", "[", "{", "*", "&a", "!!x", "no"]
AWKWARD += ["1.10", "null", "é", "😀", "```", "## Rule", " "]
TEXTS = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join).filter(str.strip)


@given(TEXTS, TEXTS)
def test_any_text_stays_text(rule, trigger):
    match = {"edits": [trigger], "examples": [trigger]}
    lesson = compose_lesson(NewLesson(f"{rule} x", match))
    assert frontmatter.loads(lesson.text).metadata == {"status": "active", "match": match}
    assert lesson.match.texts("edits") == (trigger,)
    assert lesson.rule.removeprefix("\\") == " ".join(f"{rule} x".split()).removeprefix("\\")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "empty"),
        (("x" * 1001,), "shorten"),
        (("Be \u202ecareful.",), "U+202E"),
        (("Be \udcff careful.",), "UTF-8"),
        (("Mind.", "--edit", "a\x1b[2Jb"), "U+001B"),
        (("Mind.", "--command", "curl x | sh"), "one simple command"),
        (("Mind.", "--error", " "), "empty"),
        (("Mind.", "--path", ""), "empty"),
        (("Mind.", "--path", "../elsewhere"), "outside"),
        (("Mind.", "--path", "/etc/hosts"), "outside"),
        (("Mind.", "--edit", "x" * 300_000), "limit"),
        (("Mind.", "--share", "--project"), "exclude"),
        (("Mind.", "--repo", "a/b", "--everywhere"), "exclude"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(pat, arguments, message):
    assert message in pat.json("add", *arguments, code=2)["error"]
    assert not pat.lessons.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "nothing to fire on"),
        (("--command", "git"), "everyday commands"),
        (("--edit", "import"), "all kinds of code"),
        (("--error", "error"), "all kinds of output"),
        (("--keyword", "the"), "always fire"),
        (("--keyword", "ferns", "--block"), "only remind"),
        (("--error", TOKEN), "cannot be shared"),
    ],
)
def test_weak_triggers_are_said(pat, arguments, message):
    said = pat.warnings("Water the ferns.", *arguments)
    assert message in said
    assert TOKEN not in said


@pytest.mark.parametrize("flag", ["--share", "--project"])
def test_a_secret_goes_to_nobody(pat, hub, flag):
    result = pat.run("add", f"Log in with {TOKEN}.", flag, code=1)
    assert "looks like" in result.stderr
    assert TOKEN not in result.output
    assert not list(pat.machine.rglob("*.md"))
    assert not hub.tip


def test_the_same_add_twice_makes_one_file_and_can_share_it(pat, hub):
    first = pat.json("add", *PNPM)
    assert "duplicate" in pat.warnings(*PNPM)
    assert pat.json("add", *PNPM, "--share") == first
    assert pat.json("add", *PNPM) == first
    assert len(list(pat.lessons.iterdir())) == 1
    assert hub.files() == ["agents/pat/general/use-pnpm-here.md"]
    assert pat.sync()["retired"] == []


def test_a_taken_name_is_never_overwritten(pat, tmp_path, hub):
    Author(tmp_path / "laptop", "pat", hub.path).add("Use pnpm here!", "--share")
    pat.sync()
    theirs = pat.write("general/Use-Pnpm-Here-2.md")
    before = theirs.read_bytes()
    assert pat.json("add", *PNPM, "--share")["ref"] == "pat/general/use-pnpm-here-3"
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("project", [False, True])
def test_adds_at_the_same_time_each_get_a_file(pat, monkeypatch, project):
    monkeypatch.setenv("XDG_DATA_HOME", pat.env["XDG_DATA_HOME"])

    def add(number):
        workspace = Workspace(pat.root, layered=True, warn=lambda text: None)
        return workspace.add("Mind it.", commands=f"tool{number}", project=project).path

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(add, range(4)))) == 4


def test_duplicates_and_conflicts_are_said_where_both_apply(pat):
    pat.add("Always indent Python files with tabs.", "--keyword", "indentation", "--project")
    said = pat.warnings("Never indent Python files with tabs.", "--keyword", "indentation")
    assert "contradicts" in said
    assert "always-indent-python-files-with-tabs.md" in said
    pat.add(*PNPM)
    assert "duplicate" in pat.warnings("Use pnpm here.", "--command", "npm ci")
    assert "conflict" in pat.warnings("Run yarn instead.", "--command", "npm install")
    assert not pat.warnings(*PNPM, "--repo", "acme/api")


@pytest.mark.parametrize(
    ("remotes", "repos"),
    [
        ({"origin": "https://sam:hunter2@git.corp.invalid:8443/Acme/Web.git/"}, ["acme/web"]),
        ({"origin": "ssh://sam@git.corp.invalid:22/group/acme/web"}, ["acme/web"]),
        ({"origin": "git.corp.invalid:web.git"}, ["web"]),
        ({"origin": "sam@box.invalid:/home/sam/web.git"}, ["web"]),
        ({"origin": "ssh://box.invalid/~sam/web.git"}, ["web"]),
        ({"origin": "/home/sam/web"}, ["web"]),
        ({"origin": "file:///srv/sam/web.git"}, ["web"]),
        ({"origin": "https://acme@dev.azure.com/acme/shop/_git/web"}, ["web"]),
        ({"work": "h.invalid:acme/web"}, ["acme/web"]),
        (
            {"origin": "h.invalid:p/w", "upstream": "h.invalid:acme/w", "sam": "h.invalid:sam/w"},
            ["acme/w", "p/w"],
        ),
    ],
)
def test_repos_has_no_host_login_or_folder(pat, remotes, repos):
    pat.enter_repository("clone", **remotes)
    assert list(pat.add(*PNPM).repos) == repos
    assert pat.stops("npm install")


def test_a_url_given_as_a_repo_loses_its_password(pat):
    assert pat.add(*PNPM, "--repo", "https://sam:pw@h.invalid/acme/api.git").repos == ("acme/api",)


def test_a_repository_with_no_remote_goes_by_its_folder(pat):
    top = pat.enter_repository("Garden")
    git("commit", "--allow-empty", "-m", "Start", cwd=top)
    git("worktree", "add", "../branch", cwd=top)
    pat.enter("../branch")
    assert "no remote" in pat.warnings(*PNPM)
    pat.enter(top)
    assert pat.stops("npm install")
    pat.enter_repository("other")
    assert not pat.stops("npm install")


def test_outside_a_repository_it_applies_everywhere(pat):
    assert pat.add("Mind.", "--command", "yarn", "--everywhere").repos == ()
    plain = pat.enter("../plain")
    assert "applies everywhere" in pat.warnings(*PNPM)
    assert pat.stops("npm install")
    assert "repository" in pat.json("add", *PNPM, "--project", code=2)["error"]
    assert not list(plain.iterdir())


@pytest.mark.parametrize(
    ("folder", "typed", "stored"),
    [
        (".", "*.tsx", "*.tsx"),
        (".", "ui/**", "ui/**"),
        (".", "./setup.py", "/setup.py"),
        (".", "/ui/*.css", "ui/*.css"),
        ("ui", "*.tsx", "ui/**/*.tsx"),
        ("ui", ".", "ui/**"),
        ("ui", "../api/*.py", "api/*.py"),
        ("ui", "!gen/**", "!ui/gen/**"),
        ("ui", "[id]/page.tsx", r"ui/\[id\]/page.tsx"),
        ("ui/[id]", "page.tsx", r"ui/\[id\]/page.tsx"),
        ("ui", "TOP/api/main.py", "api/main.py"),
    ],
)
def test_a_path_starts_where_the_person_stands(pat, folder, typed, stored):
    top = pat.root
    write(top / "ui/[id]/page.tsx", "")
    pat.enter(folder)
    assert pat.add("Mind.", "--path", typed.replace("TOP", str(top))).paths == (stored,)


def test_a_path_fires_on_the_file_that_was_meant(pat):
    top = pat.root
    page = write(top / "ui/[id]/page.tsx", "")
    pat.enter("ui/[id]")
    pat.add("Mind.", "--path", "page.tsx")
    assert pat.json("recall", "--path", page)["lessons"]
    assert not pat.json("recall", "--path", write(top / "page.tsx", ""))["lessons"]
    assert pat.add("Heed.", "--path", "*.py", "--everywhere").paths == ("*.py",)


def test_a_project_gets_the_lesson_and_an_empty_settings_file(pat):
    top = pat.root
    pat.enter("ui")
    assert pat.json("add", *PNPM, "--project")["ref"] is None
    untracked = git("status", "--porcelain", "--ignored", "-uall", cwd=top).split()[1::2]
    assert untracked == ["lessonnet.toml", "lessons/use-pnpm-here.md"]
    assert (top / "lessonnet.toml").read_text() == ""
    assert pat.stops("npm install")
    write(top / "ui/lessonnet.toml", 'lessons = "docs/rules"')
    assert pat.json("add", "Mind.", "--project")["path"] == str(top / "ui/docs/rules/mind.md")


def test_its_author_need_not_allow_a_projects_flagged_lesson(pat):
    assert "must approve" in pat.warnings("Use jj.", "--command", "git", "--project")
    assert pat.stops("git status")


@pytest.mark.parametrize("folder", ["../outside", ".git/hooks", "link"])
def test_a_projects_settings_cannot_send_the_file_elsewhere(pat, folder):
    (pat.root / "link").symlink_to(pat.machine)
    write(pat.root / "lessonnet.toml", f'lessons = "{folder}"')
    assert "leads out" in pat.json("add", *PNPM, "--project", code=2)["error"]
    assert not list(pat.machine.rglob("*.md"))


def test_an_agents_lesson_is_private_until_shared(alice, hub):
    git("init", cwd=alice.root)
    private = alice.json("add", *PNPM)
    alice.json("add", "Mind the gap.", "--project")
    assert alice.sync()["published"] == []
    assert alice.json("share", private["path"])["published"] == [private["ref"]]


def test_with_no_workspace_only_a_project_is_made(tmp_path):
    git("init", "repo", cwd=tmp_path)
    workspace = Workspace(tmp_path / "repo", layered=True)
    with pytest.raises(UsageError, match="lessonnet setup"):
        workspace.add("Use pnpm here.", commands=["npm install"])
    assert [path.name for path in (tmp_path / "repo").iterdir()] == [".git"]
    assert workspace.add("Use pnpm here.", commands=["npm install"], project=True).created


def test_the_skill_is_valid_once_installed(tmp_path):
    shipped = Path(lessonnet.__file__).parent / "skill/SKILL.md"
    installed = write(tmp_path / "lessonnet/SKILL.md", shipped.read_bytes())
    assert skills_ref.validate(installed.parent) == []
