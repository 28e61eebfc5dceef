import pytest

from lessonnet.learn.costs import is_cost
from lessonnet.workspace.proof_settings import ProveSettings

COSTS = """
    cost cost_usd costs tokens total_tokens totalTokens input-tokens inputtokens duration_s
    seconds milliseconds latency_ms p95latency error errors error_rate HTTPErrors ERRORS failures
    tests_failed fail_rate hallucination_rate hallucinated false_positives falseNegatives time
    time_s timeouts timed_out wait_ms waitMs steps num_turns retries tool_calls llm.calls loss
    losses logloss violations
""".split()  # noqa: SIM905
GAINS = """
    valid_returns validReturns returns recalls recall precision lossless glossary_terms failsafe
    costume terror timeliness on_time uptime items token_accuracy step_accuracy is_false 精度 42
""".split()  # noqa: SIM905


@pytest.mark.parametrize("metric", COSTS + GAINS)
def test_a_cost_is_known_by_a_whole_word_of_its_name(metric):
    assert is_cost(metric, ProveSettings()) == (metric in COSTS)


def test_the_settings_can_say_either_direction_but_not_for_the_score():
    settings = ProveSettings(lower_is_better=["lines", "score"], higher_is_better=["errors_fixed"])
    metrics = ["lines", "score", "errors_fixed", "errors"]
    assert [metric for metric in metrics if is_cost(metric, settings)] == ["lines", "errors"]
