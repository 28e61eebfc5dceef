import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonnet.errors import FormatError
from lessonnet.protocol.names import Ref, check_agent


@pytest.mark.parametrize(
    ("path", "ref"),
    [
        ("x.md", "a/general/x"),
        ("Tools/My Lesson (v2).MD", "a/tools/my-lesson-v2"),
        ("a/git/same.md", "a/a/git/same"),
        ("tools/c++.md", "a/tools/c++"),
        ("tools/help---first-.md", "a/tools/help---first-"),
        ("工具/ÉCOLE हिन्दी.md", "a/工具/école-हिन्दी"),
        (unicodedata.normalize("NFD", "tools/café.md"), "a/tools/café"),
        ("CON/nul.txt.md", "a/con_/nul_.txt"),
        ('tools./a:b\\c|"$(d)".md', "a/tools/a-b-c-d"),
    ],
)
def test_a_path_gives_a_ref(path, ref):
    assert Ref.of("a", path.split("/")) == ref


@pytest.mark.parametrize(
    "path",
    ["../x.md", "a/???.md", "_meta/x.md", "x.md/y.md", "a/" * 9 + "x.md", "x" * 201 + ".md"],
)
def test_a_path_that_cannot_be_a_ref_is_refused(path):
    with pytest.raises(FormatError):
        Ref.of("a", path.split("/"))


@pytest.mark.parametrize("name", ["", "Bob", "a_b", "../a", "-a", "é", "a\n", "con", "a" * 65])
def test_bad_agent_names(name):
    with pytest.raises(FormatError, match="not an agent name"):
        check_agent(name)


@given(st.lists(st.text(st.characters() | st.sampled_from("./\\ İ"), max_size=12), min_size=1))
def test_any_ref_is_a_safe_path_that_maps_back_to_itself(names):
    try:
        ref = Ref.of("a", [*names[:-1], names[-1] + ".md"])
    except FormatError:
        return
    assert Ref.parse(ref) == ref
    assert not set(ref) & set('\\:*?"<>| \0')
    assert all(name and name.strip(".") == name for name in ref.split("/"))
