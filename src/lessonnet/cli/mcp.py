"""`lessonnet mcp`: run the MCP server."""

from pathlib import Path

import click

from lessonnet.api.workspace import Workspace
from lessonnet.cli import options
from lessonnet.mcp_server import serve


@click.command("mcp", cls=options.Command)
@options.folder
def command(folder: Path) -> None:
    """Serve a workspace's lessons over MCP, on stdio."""
    Workspace(folder, layered=True)  # a fault in the settings is said now, and not at each call
    serve(folder)
