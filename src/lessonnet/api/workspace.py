"""The Python API: a workspace, with a method for each command."""

from lessonnet.api.adopting import Adopting
from lessonnet.api.browsing import Browsing
from lessonnet.api.learning import Learning
from lessonnet.api.recalling import Recalling
from lessonnet.api.sharing import Sharing


class Workspace(Sharing, Browsing, Adopting, Recalling, Learning):
    """One agent's lessons and its networks.

    `lessonnet.toml` is looked for from `path` upward, and the other arguments override it.
    Relative paths among them start at `path`. `network` picks one network, by its name or its
    address. `warn` hears of a network that had to be left out of a reading.
    """
