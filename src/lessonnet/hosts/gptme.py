"""gptme, which has no hook. It loads `plugin` into its own process, so it needs no settings."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from lessonnet.hosts.consent import consent
from lessonnet.hosts.host import Host
from lessonnet.hosts.results import Diagnosis, Installation

if TYPE_CHECKING:
    from gptme.plugins.plugin import GptmePlugin

NAME = "gptme"


class Gptme:
    """The plugin asks for the user's consent itself, so wiring it changes no file of gptme's."""

    def install(self, root: Path) -> Installation:
        if find_spec("gptme"):
            note = "The plugin is on in this workspace."
        else:
            note = "gptme cannot see the plugin until both are in one Python environment."
        return Installation(NAME, [], [note])

    def uninstall(self, root: Path) -> Installation:
        return Installation(NAME, [], ["The plugin is off in this workspace."])

    def diagnose(self, root: Path) -> Diagnosis:
        given = consent(root, NAME)
        if not find_spec("gptme"):
            detail = "it is not in this Python environment"
            remedy = "install lessonnet into gptme's"
            return Diagnosis(NAME, "broken" if given else "off", detail, remedy)
        if given:
            return Diagnosis(NAME, "ok", "the plugin is on, unless `plugins.enabled` leaves it out")
        if given is None:
            detail = "the plugin recalls, and may not run [hooks] yet"
        else:
            detail = "the plugin is off"
        return Diagnosis(NAME, "off", detail, f"run `lessonnet install {NAME}`")


HOST: Host = Gptme()


def plugin() -> "GptmePlugin":
    """Return the plugin. This is the entry point that gptme calls."""
    from gptme.plugins.plugin import GptmePlugin

    from lessonnet.hosts.gptme_plugin import register_hooks

    return GptmePlugin(name="lessonnet", register_hooks=register_hooks)
