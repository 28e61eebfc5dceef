"""`lessonnet completion`: print a shell's completion script."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    bash, zsh:  eval "$(lessonnet completion bash)"
    fish:       lessonnet completion fish | source
    """
    completer_class = get_completion_class(shell)
    assert completer_class, "click knows every shell that may be chosen"
    completer = completer_class(
        ctx.find_root().command,
        ctx_args={},
        prog_name="lessonnet",
        complete_var="_LESSONNET_COMPLETE",
    )
    click.echo(completer.source())
