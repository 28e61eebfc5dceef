"""People, each with a personal workspace on a machine of their own."""

from support.fleet import Agent, write


def person(machine, name, hub, policy='trust = ["*"]'):
    """Their commands run in the personal workspace until `root` is pointed elsewhere."""
    someone = Agent(machine, name)
    someone.home = someone.root
    someone.env["LESSONNET_HOME"] = str(someone.home)
    settings = f'agent = "{name}"\nnetwork = "{hub.path}"\nshare_all = false\n[policy]\n{policy}\n'
    write(someone.home / "lessonnet.toml", settings)
    return someone
