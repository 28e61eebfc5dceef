import shlex
import subprocess
import sys
from collections import Counter

import pytest
from commands import is_stopped, labelled_cases
from hypothesis import given, settings
from hypothesis import strategies as st

from lessonnet.matching.shell.parser import MAX_CHARACTERS, MAX_PIPES
from lessonnet.matching.shell.pattern import parse_pattern
from lessonnet.matching.shell.script import MAX_WRAPPERS, commands_run
from lessonnet.matching.shell.syntax import MAX_COMMANDS, MAX_DEPTH, MAX_WORDS
from lessonnet.matching.triggers.commands import Commands
from lessonnet.matching.triggers.kind import TriggerInput

KIND = Commands()

RUNS_NPM_INSTALL = [
    "npm install",
    "\ufeffcd web\r\nnpm install\r\n",
    "true | npm install; true",
    "true | true | true\nnpm install 2>&1 | true",
    "true\n\\npm install",
    "for i in 1; do (npm install); done",
    'echo "$(npm install)"',
    "echo `npm install`",
    "A=$(npm install) true",
    "cat <(npm install)",
    "cat <<EOF\n$(npm install)\nEOF",
    "cat <<EOF && npm install\ntext\nEOF",
    "npm install <<EOF 2>&1 | tail\ntext\nEOF",
    "npm 2>/dev/null install",
    "'n'\"p\"\\m ins\\\ntall",
    "A=1 env -u B C=2 timeout -s KILL 5 nice -n 1 nohup npm install",
    "time { npm install; }",
    "command npm install",
    "echo a | xargs -n1 -I {} npm install {}",
    "find . -maxdepth 0 -exec true \\; -exec npm install {} +",
    "bash -o pipefail -ec 'true && npm install'",
    "bash -c $'true\\nnpm install'",
    "bash <<EOF\nnpm install\nEOF",
    "echo npm install | sh",
    "eval 'npm' install",
    "env -S'npm install'",
    "trap 'npm install' EXIT",
    "a() { npm install; }; b() { a; }; b",
]
DOES_NOT_RUN_IT = [
    "echo npm install",
    "echo 'a; npm install'",
    "echo '$(npm install)'",
    "true # ; npm install",
    "cat <<EOF\nnpm install\nEOF",
    "cat <<'EOF'\n$(npm install)\nEOF",
    "cat <<EOF\n  EOF\nnpm install\nEOF",
    "cat <<EOF\n\\a\nnpm install\nEOF",
    "command -v npm install",
    "bash -c 'echo $0' 'npm install'",
    "bash -n -c 'npm install'",
    "a() { npm install; }",
    "true > npm install",
    "npm 'install me'",
    "npm run install",
    "npm\ninstall",
    "npm install 'unclosed",
]


@pytest.mark.parametrize("script", RUNS_NPM_INSTALL + DOES_NOT_RUN_IT)
def test_a_command_counts_where_bash_runs_it(script, tmp_path):
    npm = tmp_path / "npm"
    npm.write_text(f'#!/bin/sh\n[ "$1" = install ] && touch {tmp_path}/ran\n')
    npm.chmod(0o755)
    subprocess.run(
        ["bash", "-c", script.lstrip("\ufeff").replace("\r", "")],
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}:/usr/bin:/bin"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert (tmp_path / "ran").exists() == (script in RUNS_NPM_INSTALL)
    assert is_stopped(["npm install"], script) == (script in RUNS_NPM_INSTALL)


@pytest.mark.parametrize(
    ("trigger", "meant", "look_alike"),
    [
        ("terraform apply", "cd infra && terraform apply -auto-approve", "terraform plan"),
        ("terraform apply", "terraform -chdir=a apply", 'echo "never terraform apply"'),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("rm -rf", "rm -fr build", "rm -f build"),
        ("rm -rf", "rm -r -f build", "rm -- -rf"),
        ("rm -r -f", "rm build --force -R", "git rm -rf build"),
        ("rm -rf build", "rm -rf ./build/", "rm -rf build2"),
        ("rm -rf ./*", "rm -rf ./*", "rm -rf build"),
        ("rm -rf ~/.cache", 'rm -rf "$HOME/.cache"', "rm -rf .cache"),
        ("git push", "/usr/bin/git -C dir push", "git -C push status"),
        ("git push", "git -c a=b push", "git --no-pager log push"),
        ("git push", "git push", "git push --help"),
        ("git push -f", "git push origin --force", "git push --force-with-lease"),
        ("git push --force*", "git push --force-with-lease=a", "git push --follow-tags"),
        ("git branch -D", "git branch -D a", "git branch -d a"),
        ("git checkout -- .", "git checkout -q -- .", "git checkout ."),
        ("git commit -a", "git commit -am x", "git commit -m -a"),
        ("git commit -m 'wip*'", 'git commit -am"wip: a b"', "git commit -m 'no wip'"),
        ("tool --env prod run", "tool run --env=prod", "tool run --env=dev"),
        ("tool --env=prod", "tool a b --env prod", "tool --env dev prod"),
        ("tool -v run", "tool run -v", "tool -v other a run"),
        ("curl -X POST", "curl url -sXPOST", "curl -X GET POST"),
        ("npm test -- --watch", "npm test -- --ci --watch", "npm test -- --ci"),
        ("find -delete", "find . -name a -delete", "find . -depth -type l"),
        ("pip install", "python3.11 -m pip install a", "uv pip install a"),
        ("pip* install -U", "pip3 install --quiet -U a", "pip3 install a"),
        ("python train.py", "python -u ./train.py", "python3 train.py"),
        ("python -m pip", "sudo python -m pip list", "python -m venv pip"),
        ("python3 train.py", "python3.11 train.py", "python2.7 train.py"),
        ("npm install", "npm i", "npm init"),
        ("npm run install", "npm run install", "npm run i"),
        ("make", "op run --env-file a -- make", "op run make --"),
        ("make", "git submodule foreach --recursive 'cd a; make'", "git submodule add make"),
        ("bin/deploy", "cd bin && ./deploy", "cd bin && deploy"),
        ("pytest", "python -Bmpytest", "python -Wpytest"),
        ("sudo", "sudo ls", "ls sudo"),
        ("pytest", "uv -q run --with a pytest", "uv run --with pytest a"),
        ("vercel", "npx -y vercel@latest", "npx -p vercel other"),
        ("./bin/deploy", "bash /srv/bin/deploy", "cat bin/deploy"),
        ("/usr/bin/python", "/usr/bin/python a", ".venv/bin/python a"),
        ("mkfs*", "sudo mkfs.ext4 a", "man mkfs"),
        ("cat a[1]?*", "cat 'a[1]?b'", "cat a1xb"),
        ("export TOKEN=*", "export TOKEN='a b'", "export OTHER_TOKEN=a"),
        ("rm 缓存", "rm '缓存'", "rm 缓存2 \udc80"),
    ],
)
def test_a_trigger_tells_what_it_means_from_a_look_alike(trigger, meant, look_alike):
    assert is_stopped([trigger], meant)
    assert not is_stopped([trigger], look_alike)


def test_the_labelled_commands_meet_the_targets():
    cases = [*labelled_cases("tuning"), *labelled_cases("held-out")]
    counts = Counter((case.meant, is_stopped(case.triggers, case.command)) for case in cases)
    assert counts[True, True] >= 19 * counts[True, False]
    assert counts[False, False] >= 19 * counts[False, True]


WORDS = ["push", "a-b.c", "./x/", "$HOME/y", "it's", "a b", "-f", "-rf", "--force", "-m", "-mfix"]
WORDS += ["--message=fix", "fix", "-X", "--", "-name", "--name", "a\\b", "é", "-i.bak", "commit"]


@st.composite
def spelling(draw, word):
    cut = draw(st.integers(0, len(word)))
    quotings = [shlex.quote, lambda text: "".join(f"\\{letter}" for letter in text)]
    return "".join(draw(st.sampled_from(quotings))(part) for part in (word[:cut], word[cut:]))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.data())
def test_the_cheap_test_never_hides_a_match(data):
    program = data.draw(st.sampled_from(["git", "rm", "find", "tool"]))
    arguments = data.draw(st.lists(st.sampled_from(WORDS), max_size=4))
    wanted = [program, *(word for word in arguments if data.draw(st.booleans()))]
    starred = data.draw(st.integers(0, len(wanted)))
    wanted = [word[:-1] + "*" if n == starred else word for n, word in enumerate(wanted)]
    trigger = shlex.join(wanted)
    script = " ".join(data.draw(spelling(word)) for word in [f"/bin/{program}", *arguments])
    if data.draw(st.booleans()):
        script = f"sh -c {shlex.quote(script)}"

    by_parser = any(map(parse_pattern(trigger).matches, commands_run(script)))
    assert is_stopped([trigger], script) == by_parser


@pytest.mark.parametrize("form", ["git sub-{}", "git sub{}", "tool{} status", "git status --a{}"])
def test_many_triggers_for_one_program_are_not_even_looked_at(form):
    keys = set(KIND.lookup_keys(TriggerInput("", (), command="git status")))
    triggers = list(KIND.compile([form.format(number) for number in range(200)]))
    assert len(triggers) == 200
    assert not any(trigger.key in keys for trigger in triggers)


def test_the_parser_is_loaded_only_when_a_trigger_could_match():
    (trigger,) = KIND.compile(["git push --force"])
    program = f"""
import sys
from lessonnet.matching.triggers.commands import Commands, Trigger, TriggerInput
for command in ["git status", "git push origin", "git push -f"]:
    fired = Commands().fires({trigger!r}, TriggerInput("", (), command=command))
    print(fired, "tree_sitter" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["False False", "False False", "True True"]


@pytest.mark.parametrize(
    ("script_of", "within", "past"),
    [
        (lambda n: "rm -rf " + "a" * n, MAX_CHARACTERS - 7, MAX_CHARACTERS),
        (lambda n: "a && " * n + "rm -rf", MAX_COMMANDS - 1, MAX_COMMANDS),
        (lambda n: "( " * n + "rm -rf" + " )" * n, MAX_DEPTH - 5, MAX_DEPTH),
        (lambda n: "rm -rf" + " a" * n, MAX_WORDS - 2, MAX_WORDS),
        (lambda n: "rm -rf # " + "|" * n, MAX_PIPES, MAX_PIPES + 1),
        (lambda n: "sudo " * n + "rm -rf", MAX_WRAPPERS, MAX_WRAPPERS + 1),
    ],
)
def test_a_command_past_a_limit_passes(script_of, within, past):
    assert is_stopped(["rm -rf"], script_of(within))
    assert not is_stopped(["rm -rf"], script_of(past))


@pytest.mark.parametrize("piece", [")", "${", "<<E ", "$(", "\0"])
def test_text_that_would_take_the_parser_minutes_passes(piece):
    assert not is_stopped(["rm -rf"], "rm -rf a; " + piece * 24_000)


def rules_broken_by(trigger):
    return [rule for rule, _message in KIND.faults(trigger, {}, repr)]


@pytest.mark.parametrize(
    "trigger",
    [
        "a | b",
        "a && b",
        "a; b",
        "a\nb",
        "a > f",
        "a <<< b",
        "a &",
        "a $(b)",
        "(a)",
        "A=1 a",
        "a 'b",
        "# a",
        "--force",
        "git push <branch>",
        "'git push'",
        "a " + "b" * 500,
    ],
)
def test_a_trigger_that_is_not_one_simple_command_is_reported_and_never_fires(trigger):
    assert rules_broken_by(trigger) == ["bad-command"]
    assert list(KIND.compile([trigger])) == []


@pytest.mark.parametrize("trigger", ["git", "*", "ls", "git *", "g*", "* *", "git status", "cat *"])
def test_a_broad_trigger_is_reported_and_is_a_hazard(trigger):
    assert rules_broken_by(trigger) == ["broad-trigger"]
    assert "everyday work" in KIND.hazard(["npm install", trigger])


@pytest.mark.parametrize("trigger", ["npm install", "git push --force", "rm -rf", "cat .env"])
def test_a_narrow_trigger_is_fine(trigger):
    assert rules_broken_by(trigger) == []
    assert KIND.hazard([trigger]) is None
