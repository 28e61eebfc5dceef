import string

import pytest

from lessonnet.trust.secrets import ALLOW_MARKER, find_secrets, redact
from support.lessons import token

UPPER = string.ascii_uppercase + string.digits
URL_SAFE = string.ascii_letters + string.digits + "-_"
SHAPES = {
    "github": ("Use `{}` to log in.", "ghp_", 36),
    "github fine-grained": ("{}", "github_pat_11", 80),
    "gitlab": ("{}", "glpat-", 20, URL_SAFE),
    "aws id": ("id={}", "AKIA", 16, UPPER),
    "aws secret": ("aws_secret_access_key = {}", "", 40),
    "anthropic": ("export KEY={}", "sk-ant-api03-", 95, URL_SAFE),
    "openai": ('"{}"', "sk-proj-", 120, URL_SAFE),
    "openrouter": ("{}", "sk-or-v1-", 64, "0123456789abcdef"),
    "google": ("?key={}", "AIza", 35, URL_SAFE),
    "slack": ("{}", "xoxb-1234567890-1234567890123-", 24),
    "stripe": ("{}", "sk_live_", 24),
    "hugging face": ("{}", "hf_", 34, string.ascii_letters),
    "npm": ("{}", "npm_", 36),
    "pypi": ("{}", "pypi-AgEIcHlwaS5vcmc", 70, URL_SAFE),
    "jwt": ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.{}", "", 43, URL_SAFE),
    "url": ("postgres://app:{}@db/app", "", 20),
    "url token": ("https://{}@git.example.com/x.git", "", 40, "0123456789abcdef"),
    "markdown": ("**API key**: `{}`", "", 32),
    "sentence": ("Set api_key={}.", "", 32),
    "bearer": ("Authorization: Bearer {}", "", 40),
    "assignment": ('"apiKey": "{}"', "", 32, "0123456789abcdef"),
    "private key": ("-----BEGIN OPENSSH PRIVATE" + " KEY-----\n{}", "", 70),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_keys_are_found_on_their_line(kind):
    context, *shape = SHAPES[kind]
    for seed in range(50):
        text = "# Title\n\n" + context.format(token(*shape, seed=seed))
        assert [secret.line for secret in find_secrets(text)] == [3], seed


@pytest.mark.parametrize(
    "line",
    [
        "Never commit a token, a password or an API key.",
        "GITHUB_TOKEN=${{ secrets.GITHUB_TOKEN }}",
        "token = os.environ.get('A_RATHER_LONG_VARIABLE_NAME')",
        "password: correct-horse-battery-staple",
        "token = fetchAccessTokenFromVault",
        "api_key = your_api_key_goes_right_here",
        "ghp_" + "x" * 36,
        "AKIAIOSFODNN7EXAMPLE",
        "Try sk-learn-and-other-libraries-first, in a task-specific-virtual-environment.",
        "https://user:password@host and https://x:${TOKEN}@host and http://localhost:8080/@me",
        "See 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
        "A file that starts `-----BEGIN RSA PRIVATE KEY-----` is a private key.",
        "Set npm_config_registry_for_this_whole_project and secret_name_of_the_deployment_target.",
        "secret: projects/my-project/secrets/db-password/versions/latest",
    ],
)
def test_prose_and_placeholders_pass(line):
    assert find_secrets(line) == []


def test_the_marker_allows_its_own_line_only():
    text = f"{token()} <!-- {ALLOW_MARKER} -->\n{token()}"
    assert [secret.line for secret in find_secrets(text)] == [2]


def test_redacting():
    assert redact(f"lessons/{token()}.md") == "lessons/ghp_***.md"


def test_the_real_lessons_pass(real_lessons):
    files = list(real_lessons.rglob("*.md"))
    assert len(files) == 97
    assert [file.name for file in files if find_secrets(file.read_text())] == []
