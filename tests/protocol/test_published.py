import json
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lessonnet.errors import FormatError
from lessonnet.protocol.document import MAX_LESSON_BYTES
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import metadata_for, read_published, with_metadata
from support.lessons import frontmatter, lesson, published
from support.schemas import validator

REF = Ref("a/tools/x")
NOW = datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC)
LATER = NOW + timedelta(days=1)


def export(text, now=NOW, earlier=None, ref=REF):
    found = parse_lesson(text)
    return with_metadata(found, metadata_for(found, ref, now, earlier))


def metadata(**block):
    return read_published(parse_lesson(published(REF, **block))).metadata


words = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=12
) | st.sampled_from(["no", "404", "a --- b", "#", "a: b", "two\nlines\n", "\u2028"])
values = st.recursive(
    words | st.none() | st.integers(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.from_regex("k[a-z]", fullmatch=True), inner, max_size=3)
    ),
    max_leaves=6,
)


@st.composite
def lessons(draw):
    data = draw(st.dictionaries(st.sampled_from(["z", "tags", "on", "a"]), values, min_size=1))
    style = draw(st.sampled_from([None, "|", '"', "flow", "json"]))
    if style == "json":
        header = (
            json.dumps(data, ensure_ascii=False, indent=draw(st.sampled_from([None, 2]))) + "\n"
        )
    elif style == "flow":
        header = yaml.dump(data, default_flow_style=True, allow_unicode=True)
    else:
        header = yaml.dump(
            data,
            default_style=style and draw(st.sampled_from([None, style])),
            sort_keys=False,
            allow_unicode=True,
        )
        header = header.replace("!!int ", "").replace("!!null ", "").replace("! ", "")
    comment = draw(st.sampled_from(["", "# a comment\n", "\n"]))
    body = "\n".join(draw(st.lists(words | st.just("---"), max_size=5)))
    return f"---\n{comment}{header}{comment}---\n{body}"


@given(lessons())
def test_export_keeps_the_text(text):
    """The result is the author's file with one insertion, and it means what it meant."""
    out = export(text).lesson
    inserted = len(out.text) - len(text)
    assert any(out.text[:at] + out.text[at + inserted :] == text for at in range(len(text)))
    assert out.revision == parse_lesson(text).revision


@given(lessons())
def test_export_twice_equals_export_once(text):
    once = export(text)
    assert export(text, LATER, earlier=once).lesson.text == once.lesson.text
    assert export(once.lesson.text, LATER).lesson.text == once.lesson.text


@given(lessons(), st.sampled_from(["\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_the_revision_ignores_line_ends(text, end, encoding):
    saved = text.replace("\n", end).encode(encoding)
    assert parse_lesson(lesson_text(saved)).revision == parse_lesson(text).revision


@pytest.mark.parametrize(
    "head",
    [
        "",
        "---\n---\n",
        "---\n{}\n---\n",
        '{\n  "a": 1\n}\n',
        "---\n  a: 1\n  b:\n    c: 2\n---\n",
        "---\na:\n  b:\n---\n",
        "---\nnetwork:\na: 1\n---\n",
        "---\nnetwork: {confidence: 0.9}  # mine\na: |+\n  kept\n\n---\n",
        "---\nnetwork:\n  note: |\n    two\n    lines\na: 1\n...\n---\n",
    ],
)
def test_the_block_fits_any_frontmatter(head):
    out = export(head + "# T\n").lesson
    validator("lesson").validate(frontmatter(out.text))
    assert out.revision == parse_lesson(head + "# T\n").revision


def test_dashes_in_a_name_do_not_end_the_frontmatter_for_readers_that_split_on_them():
    text = export(lesson(), ref=Ref("a/tools/help-----first")).lesson.text
    assert (
        yaml.safe_load(text.split("---", 2)[1])["network"]["lesson_id"] == "a-tools-help-----first"
    )


def test_an_agent_named_like_a_yaml_word_stays_text():
    for agent in ("no", "007", "1e3"):
        text = export(lesson(), ref=Ref(f"{agent}/tools/x")).lesson.text
        assert frontmatter(text)["network"]["agent_origin"] == agent


def test_updated_moves_only_with_the_revision_and_always_forward():
    first = export(lesson())
    claimed = export(lesson(extra="confidence: 0.9\n"), LATER, first).metadata
    assert (claimed.updated, claimed.confidence) == (NOW, 0.9)
    edited = export(lesson(rule="New."), LATER, first).metadata
    assert (edited.created, edited.updated) == (NOW, LATER)
    assert export(lesson(rule="New."), NOW - timedelta(days=9), first).metadata.updated > NOW


def test_a_lesson_at_the_size_limit_can_be_published():
    text = lesson().ljust(MAX_LESSON_BYTES, "x")
    assert export(text).lesson.revision == parse_lesson(text).revision


@pytest.mark.parametrize(
    "time",
    [
        "2025-01-02T03:04:05Z",
        "2025-01-02t03:04:05z",
        "2025-01-02 03:04:05",
        "2025/01/02 03:04:05 UTC",
        "'2025-01-02T03:04:05.000000'",
        "2025-01-02 05:04:05 +02:00",
    ],
)
def test_times_are_read_as_meant(time):
    assert metadata(created=time).created == NOW


def test_numbers_are_read_as_meant():
    found = metadata(confidence="'0.8'", schema_version="1.0", success_rate="null")
    assert (found.confidence, found.schema_version, found.success_rate) == (0.8, "1.0", None)
    found = metadata(confidence="75%", schema_version="1.10", adoption_count="'3'")
    assert (found.confidence, found.schema_version, found.adoption_count) == (0.75, "1.10", 3)


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ({"schema_version": "2.0", "created": "soon"}, "upgrade lessonnet"),
        ({"schema_version": "latest"}, "must be a version"),
        ({"created": "01/02/2025"}, "ISO 8601"),
        ({"updated": "0001-01-01T00:00:00+05:00"}, "ISO 8601"),
        ({"lesson_id": None}, "`network.lesson_id` is missing"),
        ({"adoption_count": "-1"}, "whole number"),
        ({"note": "x" * 9000}, "over 8 KiB"),
    ],
)
def test_a_bad_block_is_refused(block, cause):
    with pytest.raises(FormatError, match=cause):
        metadata(**block)


@given(lessons())
def test_removing_the_block_gives_back_the_authors_text(text):
    assert export(text).lesson.document.without("network").text == text
