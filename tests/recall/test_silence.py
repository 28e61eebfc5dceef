"""Text search speaks only when a lesson is likely to be relevant."""

import pytest
from libraries import held_out_queries, is_held_out, real_lessons
from relevance import hook_with, rates, replies, run_rates
from swe_runs import read_steps

THREE = {
    "django.md": "# Run Django's tests with its runner\n\n## Rule\nIn Django, run `python "
    "tests/runtests.py` to reproduce an error in a model or a query, and not the test file.\n",
    "quote.md": "# Quote paths\n\n## Rule\nQuote a path that has spaces, or cd fails with "
    "too many arguments.\n",
    "dates.md": "---\nmatch:\n  examples: [add a date picker, let users choose a birthday]\n---\n"
    "# Reuse our widget\n\n## Rule\nTake DayField from the design system.\n",
}
TRACE = """\
Exit code 1
Traceback (most recent call last):
  File "/testbed/tests/runtests.py", line 9, in <module>
    reproduce(model, query)
  File "/testbed/django/db/models/query.py", line 40, in reproduce
    return total / count
ZeroDivisionError: division by zero
"""


@pytest.fixture
def hook():
    with hook_with(THREE) as hook:
        yield hook


def test_an_error_is_matched_on_its_signature_and_not_on_its_trace(hook):
    assert hook.after_failure("python repro.py", TRACE) == set()
    error = "bash: cd: too many arguments; quote the path that has spaces"
    assert hook.after_failure("make", f"Exit code 1\n{error}") == {"quote.md"}


def test_a_prompt_that_is_like_an_example_finds_its_lesson(hook):
    assert hook.prompt("the signup form needs a date picker") == {"dates.md"}
    assert hook.prompt("add a column for the due date") == set()


@pytest.mark.parametrize("prompt", ["continue", "run the tests", "fix the error", "python", "?"])
def test_everyday_words_find_nothing(hook, prompt):
    assert hook.prompt(prompt) == set()


def test_a_rare_word_alone_looks_a_lesson_up(hook):
    assert hook.prompt("DayField") == {"dates.md"}


@pytest.mark.parametrize(("with_triggers", "found"), [(False, 0.35), (True, 0.65)])
def test_the_real_lessons_are_found_and_are_otherwise_silent(test_data, with_triggers, found):
    queries = [query for of_set in held_out_queries(test_data).values() for query in of_set]
    measured = rates(replies(real_lessons(test_data, with_triggers=with_triggers), queries))
    assert measured.found.fraction >= found
    assert measured.silent.fraction >= 0.85
    assert measured.precise.fraction >= 0.55


def test_real_failures_get_the_lesson_that_names_them_and_little_else(test_data):
    steps = read_steps(test_data / "swe-runs.tar.xz")
    failures = [step for step in steps if step.exit_code and is_held_out(step.run)]
    measured = run_rates(real_lessons(test_data, with_triggers=False), failures, None)
    assert measured.shown_for_its_error.fraction == 1
    assert measured.silent_on_other_failures.fraction >= 0.9
