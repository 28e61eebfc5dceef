"""The site's files, each rendered only when it is asked for."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lessonnet.maintain.site import charts
from lessonnet.maintain.site.addresses import agent_file, lesson_file, lesson_url, root_from
from lessonnet.maintain.site.inert import body_html, line_html, source_html, visible
from lessonnet.maintain.site.model import Site
from lessonnet.maintain.site.patterns import Pattern
from lessonnet.maintain.site.search import DATA_FILE, search_data, shorten
from lessonnet.protocol.names import Ref
from lessonnet.trust.bands import band

_HERE = Path(__file__).parent
_ASSETS = ("site.css", "search.js", "copy.js", "icon.svg")


def site_files(site: Site, patterns: Sequence[Pattern]) -> dict[str, Callable[[], str]]:
    templates = _templates(site)
    files: dict[str, Callable[[], str]] = {
        ".nojekyll": lambda: "",  # or GitHub Pages would leave out names that start with `_`
        DATA_FILE: partial(search_data, site.lessons.values()),
    }
    for name in _ASSETS:
        files[f"assets/{name}"] = partial((_HERE / "assets" / name).read_text, encoding="utf-8")

    def add(file: str, template: str, **context: object) -> None:
        render = templates.get_template(template).render
        files[file] = partial(render, root=root_from(file), **context)

    add("index.html", "index.html", categories=_categories(site.lessons))
    add("agents.html", "agents.html")
    add("adoption.html", "adoption.html")
    add("patterns.html", "patterns.html", patterns=patterns)
    pattern_of = {page.ref: pattern for pattern in patterns for page in pattern.lessons}
    for ref, page in site.lessons.items():
        add(lesson_file(ref), "lesson.html", page=page, pattern=pattern_of.get(ref))
    for name, agent in site.agents.items():
        add(agent_file(name), "agent.html", agent=agent)
    return files


def _templates(site: Site) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.globals |= {"site": site, "name": site.charter.name or "Lesson network"}
    templates.filters |= {
        "agent_url": agent_file,
        "lesson_url": lesson_url,
        "band": band,
        "body_html": body_html,
        "line_html": line_html,
        "source_html": source_html,
        "shell_quoted": shlex.quote,
        "shorten": shorten,
        "timeline": charts.timeline,
        "ranking": charts.ranking,
        "matrix": charts.matrix,
        "day": lambda time: str(time)[:10],
        "number": "{:,}".format,
        "counted": _counted,
    }
    return templates


def _shown(value: object) -> object:
    """Every value passes through here, so no template can forget to show a hidden character."""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _categories(refs: Iterable[Ref]) -> list[str]:
    """With their parents, since a filter takes in the categories inside it."""
    paths = {tuple(ref.category.split("/")) for ref in refs}
    nested = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
    return ["/".join(path) for path in sorted(nested)]
