"""A lesson file as text: its frontmatter and its body."""

import json
import re
from dataclasses import dataclass

from frontmatter.default_handlers import YAMLHandler

from lessonnet.errors import FormatError
from lessonnet.protocol.header import Header, Writable, parse_header

MAX_LESSON_BYTES = 256 * 1024
MAX_BLOCK_BYTES = 8 * 1024
MAX_FILE_BYTES = 2 * (MAX_LESSON_BYTES + MAX_BLOCK_BYTES)
"""What a reader need look at: the largest lesson and its `network` block, saved with CRLF."""
TOO_LARGE = f"over the limit of {MAX_LESSON_BYTES // 1024} KiB for a lesson; split or shorten it"

# The handler's own pattern would swallow the blank lines after a fence.
_FENCES = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[ \t]*(?:\n|\Z)", re.MULTILINE))
_AFTER_COMMENT = re.compile(r"(?s)(?:(?><!--.*?-->)\s*)++---\s*\n\w+:")
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    header: Header
    body: str

    @property
    def head(self) -> str:
        return f"---\n{self.header.text}---\n"

    @property
    def text(self) -> str:
        return self.head + self.body

    def with_key(self, key: str, value: Writable) -> "Document":
        """Set one top-level key, keeping the author's comments, quoting and order."""
        header = parse_header(self.header.spliced(key, value), first_line=2)
        if key not in header.data or header.data | {key: None} != self.header.data | {key: None}:
            raise FormatError(f"cannot write `{key}` into this frontmatter; use plain `key: value`")
        return Document(header, self.body)

    def without(self, *keys: str) -> "Document":
        header = self.header
        for key in keys:
            header = parse_header(header.without(key), first_line=2)
        return Document(header, self.body)


def decode(data: bytes) -> str:
    """The text of a UTF-8 file, with LF line ends and no byte-order mark."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError("not UTF-8 text; save it as UTF-8", line) from None
    if "\0" in text:
        raise FormatError("holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_document(text: str) -> Document:
    content = text.lstrip()
    line = 1 + text.count("\n", 0, len(text) - len(content))
    if _FENCES.detect(content):
        try:
            header, body = _FENCES.split(content)
        except ValueError:
            raise FormatError("the frontmatter is never closed; end it with ---", line) from None
        line += 1
    elif re.match(r'\{\s*["}]', content):
        header, body = _split_json(content, line)
    elif _AFTER_COMMENT.match(content):
        raise FormatError("the frontmatter must come first; move the comment below it", line)
    elif content.startswith(("---", "+++")):
        # Taking it for prose would publish a lesson whose header says `share: false`.
        raise FormatError("frontmatter must be YAML or JSON between two lines of ---", line)
    else:
        header, body = "", text
    if header.lstrip().startswith("{"):
        # JSON writers escape an emoji as two surrogates, which YAML forbids.
        header = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), header)
    document = Document(parse_header(header, line), body)
    _check_size(document)
    return document


def _split_json(content: str, line: int) -> tuple[str, str]:
    try:
        _, end = json.JSONDecoder(parse_int=str).raw_decode(content)
    except json.JSONDecodeError as error:
        cause = f"the frontmatter is not valid JSON ({error.msg})"
        raise FormatError(cause, line + error.lineno - 1) from None
    except RecursionError:
        raise FormatError("the frontmatter nests too deeply; flatten it", line) from None
    return content[:end] + "\n", content[end:].removeprefix("\n")


def _check_size(document: Document) -> None:
    """The limit leaves out the `network` block, so that publishing cannot push a lesson past it."""
    size = len(document.text.encode())
    if size <= MAX_BLOCK_BYTES:
        return
    block = len(document.header.text_of("network").encode())
    if block > MAX_BLOCK_BYTES:
        cause = f"`network` is over {MAX_BLOCK_BYTES // 1024} KiB; shorten it"
        raise FormatError(cause, document.header.line_of("network"))
    if size - (block + len("\n") if block else 0) > MAX_LESSON_BYTES:
        raise FormatError(TOO_LARGE)
