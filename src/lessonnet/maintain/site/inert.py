"""Strangers' text as HTML that does nothing, loads nothing and hides nothing."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from lessonnet.trust.hidden import hidden_offsets

_WEB_ADDRESS = re.compile(r"(?i)https?://[^/?#]")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_SPELLED = re.compile(r"⟦U\+[0-9A-F]{4,6}⟧")


def visible(text: str) -> str:
    """`text` with each hidden character spelled out. Those that shape a script or an emoji stay."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    return "\n".join(map(_visible_line, text.split("\n")))


def source_html(text: str) -> Markup:
    return _marked(escape(visible(text)))


def line_html(text: str) -> Markup:
    """One line of Markdown, with only its code spans set."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", escape(visible(text))))


def body_html(body: str, title: str) -> Markup:
    """A lesson's Markdown, less the title that the page shows already."""
    markdown = _markdown()
    tokens = markdown.parse(visible(body))
    if tokens and tokens[0].tag == "h1" and tokens[1].content == visible(title):
        del tokens[:3]
    for token in tokens:
        _tame(token)
    # Once more, because an entity such as `&#x202E;` has become a character by now.
    return _marked(visible(markdown.renderer.render(tokens, markdown.options, {})))


def _visible_line(line: str) -> str:
    hidden = set(hidden_offsets(line))
    if not hidden:
        return line
    return "".join(_spelled(char) if at in hidden else char for at, char in enumerate(line))


def _spelled(char: str) -> str:
    return f"⟦U+{ord(char):04X}⟧"


def _marked(html: str) -> Markup:
    """No attribute in `html` may hold a lesson's text, unless it is percent-encoded."""
    return Markup(_SPELLED.sub(r"<mark>\g<0></mark>", html))


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url))


@cache
def _markdown() -> MarkdownIt:
    markdown = _WebLinksOnly("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # A reference's definition is never rendered, so it is a place to hide an instruction.
    markdown.disable(["image", "reference"])
    markdown.add_render_rule("fence", _code)
    markdown.add_render_rule("code_block", _code)
    return markdown


def _tame(token: Token) -> None:
    if token.tag == "h1":
        token.tag = "h2"
    token.attrs.pop("style", None)  # a column's alignment, which the policy would refuse
    if token.type == "table_open":
        token.attrs["tabindex"] = 0
    aside = ""
    for child in token.children or ():
        if child.type == "link_open":
            href = str(child.attrs["href"])
            host = "" if child.markup == "autolink" else _host(href)
            aside = f"{host} {child.attrs.get('title', '')}".strip()
            child.attrs = {"href": href, "rel": "nofollow noopener noreferrer ugc"}
        elif child.type == "link_close" and aside:
            child.type, child.content = "html_inline", f"</a> <small>({escape(aside)})</small>"


def _host(url: str) -> str:
    """Shown beside a link, whose own text may name any other."""
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url


def _code(renderer: RendererHTML, tokens: Sequence[Token], at: int, *_: object) -> str:
    info = tokens[at].info.strip()
    label = f"<small>{escape(info)}</small>" if info else ""
    return f'<pre tabindex="0">{label}<code>{escape(tokens[at].content)}</code></pre>\n'
