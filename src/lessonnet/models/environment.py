"""The environment variables that tell a command, such as a benchmark, which model to use."""

from collections.abc import Mapping

from lessonnet.models.settings import ModelSettings, Tier


def model_variables(models: Mapping[str, ModelSettings], tier: Tier) -> dict[str, str]:
    """Return the variables that describe one tier's model, and that blank the other tier's key."""
    chosen = models.get(tier, ModelSettings())
    variables = {}
    for model in models.values():
        if model.key_variable and model.key_variable != chosen.key_variable:
            variables[model.key_variable] = ""
    description = {
        "LESSONNET_MODEL": chosen.model,
        "LESSONNET_MODEL_URL": chosen.url,
        "LESSONNET_KEY_VARIABLE": chosen.key_variable,
        "LESSONNET_MAX_CALLS": chosen.calls_per_day,
    }
    for name, value in description.items():
        if value is not None:
            variables[name] = str(value)
    return variables
