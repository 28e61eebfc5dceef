"""What is known of the flags of common programs. Any other program is read by convention alone."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple


class FlagSyntax(NamedTuple):
    """How a program reads its flags. Flags are separated by spaces."""

    with_value: str = ""
    without_value: str = ""
    synonyms: str = ""
    """Spellings of one flag or subcommand, joined by `=`."""
    has_one_dash_words: bool = False
    """Whether `-name` is one flag, as it is for `find`, rather than four."""

    def takes_value(self, flag: str) -> bool | None:
        """Tell whether a flag takes a value, or return None if that is not known."""
        if flag in _as_set(self.with_value):
            return True
        if flag in _as_set(f"{self.without_value} {_USUAL_SWITCHES}") or flag.startswith("--no-"):
            return False
        return None

    def spellings(self, word: str) -> list[str]:
        for group in self.synonyms.split():
            if word in group.split("="):
                return group.split("=")
        return [word]


_USUAL_SWITCHES = "--verbose --quiet --silent --debug --force --yes --dry-run --global --all"
_NODE_PACKAGES = FlagSyntax(
    "-C -F --prefix --dir --cwd --filter --workspace --registry --tag",
    "-g -s -y -D -r --save-dev --workspaces --recursive",
    "-g=--global -D=--save-dev install=i",
)
_PIP = FlagSyntax(
    "-r -e -c -i -t --python --index-url",
    "-q -v -U --user --upgrade",
    "-r=--requirement -e=--editable -U=--upgrade",
)
_GREP = FlagSyntax("-e -f -m -A -B -C --regexp", "-r -R -n -i -l -v -E -F -w")
_COMPOSE = FlagSyntax("-p --file --profile --context", "-d", "-v=--volumes -d=--detach")
_ONE_DASH_WORDS = FlagSyntax(has_one_dash_words=True)

_BY_PROGRAM = {
    "chmod": FlagSyntax("", "-R -v", "-R=--recursive"),
    "curl": FlagSyntax(
        "-X -H -d -F -o -u -A -m --request --header --data --form --output",
        "-s -S -f -L -k -i -I -v",
        "-X=--request -H=--header -d=--data -F=--form -k=--insecure",
    ),
    "docker": FlagSyntax("-H --host --context --name", "", "-a=--all"),
    "docker-compose": _COMPOSE,
    "find": FlagSyntax("-name -iname -path -type -xtype -mtime -exec", has_one_dash_words=True),
    "gh": FlagSyntax("-R -b -t --repo --body --title --branch --json", "", "-R=--repo"),
    "kubectl": FlagSyntax("-n -l -o --namespace --context", "-A", "-n=--namespace"),
    "make": FlagSyntax("-C -f --directory", "-s -k -B -n"),
    "npm": _NODE_PACKAGES._replace(synonyms="-g=--global -D=--save-dev install=i=add"),
    "pytest": FlagSyntax("-k -m -p -n -c -o -W -r", "-x -q -v -s"),
    "rm": FlagSyntax("", "-i -v", "-r=-R=--recursive -f=--force"),
    "sed": FlagSyntax("-e -f", "-n -E -r", "-i=--in-place"),
    **dict.fromkeys(["python", "python3"], FlagSyntax("-m -c -W -X", "-u -B")),
    **dict.fromkeys(["pnpm", "yarn", "bun"], _NODE_PACKAGES),
    **dict.fromkeys(["pip", "pip3"], _PIP),
    **dict.fromkeys(["grep", "egrep", "rg"], _GREP),
    **dict.fromkeys(["terraform", "tofu", "go", "java", "ffmpeg", "openssl"], _ONE_DASH_WORDS),
    **dict.fromkeys(["gcc", "g++", "clang", "xcodebuild"], _ONE_DASH_WORDS),
}
_BY_GIT_SUBCOMMAND = {
    "add": FlagSyntax("", "-A -f -u -p", "-A=--all -f=--force -u=--update"),
    "branch": FlagSyntax("", "", "-d=--delete -f=--force"),
    "checkout": FlagSyntax("-b -B", "-f -q", "-f=--force"),
    "clean": FlagSyntax("-e", "", "-f=--force -n=--dry-run"),
    "commit": FlagSyntax(
        "-m -F --message --file --author",
        "-a -n -s --amend",
        "-m=--message -F=--file -a=--all -n=--no-verify",
    ),
    "diff": FlagSyntax("-S -G", "--cached --staged --stat", "--cached=--staged"),
    "log": FlagSyntax("-n -S -G --grep --author"),
    "push": FlagSyntax(
        "-o",
        "-f -u -d --set-upstream --delete --force-with-lease --tags",
        "-f=--force -u=--set-upstream -d=--delete",
    ),
    "rebase": FlagSyntax("-x --exec --onto", "-i", "-i=--interactive"),
}


def flag_syntax(program: str, arguments: Sequence[str]) -> FlagSyntax:
    if program == "docker" and "compose" in arguments:
        return _COMPOSE
    if program != "git":
        return _BY_PROGRAM.get(without_minor_version(program), FlagSyntax())
    own = _BY_GIT_SUBCOMMAND.get(git_subcommand(arguments), FlagSyntax())
    return own._replace(
        with_value=f"{own.with_value} -C --git-dir --work-tree",
        without_value=f"{own.without_value} -P --bare --paginate",
    )


def without_minor_version(program: str) -> str:
    """Return `python3` for `python3.11`."""
    return re.sub(r"(?<=\d)\.\d+$", "", program)


def git_subcommand(arguments: Sequence[str]) -> str:
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("-C", "-c", "--git-dir", "--work-tree"):
            next(remaining, None)
        elif not argument.startswith("-"):
            return argument
    return ""


@cache
def _as_set(flags: str) -> frozenset[str]:
    return frozenset(flags.split())
