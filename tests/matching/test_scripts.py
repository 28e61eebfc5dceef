"""A word inside a sentence is found, in any script."""

import pytest

SENTENCES = {
    "缓存": "每次部署之前必须清理缓存目录。",
    "redis": "这个项目使用Redis保存会话。",
    "キャッシュ": "デプロイの前にキャッシュを削除してください。",
    "캐시": "배포하기 전에 캐시를 지우세요.",
    "หน่วยความจำ": "ต้องล้างหน่วยความจำก่อนติดตั้งทุกครั้ง",
    "ឃ្លាំង": "សូមសម្អាតឃ្លាំងមុនពេលដំឡើង",
    "कैश": "तैनाती से पहले कैश साफ़ करें।",
    "Кэш": "Очистите кэш перед выпуском.",
    "الذاكرة": "امسح الذاكرة قبل النشر.",
}


@pytest.fixture
def writer(alice):
    """An agent with a lesson for each word, which has the word only in its details."""
    for number, sentence in enumerate(SENTENCES.values()):
        text = f"# Note {number}\n\n## Rule\nTidy up {number}.\n\n## Details\n{sentence}\n"
        alice.write(f"note-{number}.md", f"---\nmatch:\n  keywords: [zz{number}]\n---\n{text}")
    return alice


def test_search_finds_a_word_inside_a_sentence(writer):
    writer.sync()
    for number, word in enumerate(SENTENCES):
        assert [found["title"] for found in writer.json("search", word)] == [f"Note {number}"]
    assert writer.json("search", "存缓") == []
    assert writer.json("search", "为什么缓存没有更新")[0]["title"] == "Note 0"


def recalled(agent, text):
    return [found["path"] for found in agent.json("recall", text)["lessons"]]


def test_recall_finds_a_word_inside_a_sentence(writer):
    for number, word in enumerate(SENTENCES):
        assert recalled(writer, word) == [f"lessons/note-{number}.md"]


def test_recall_tells_a_shared_subject_from_shared_grammar(alice):
    alice.write("zh.md", "# 缓存\n\n## Rule\n每次部署之前请你清理缓存。\n")
    alice.write("ja.md", "# キャッシュ\n\n## Rule\nキャッシュを削除してください。\n")
    assert recalled(alice, "帮我清理缓存然后重新部署") == ["lessons/zh.md"]
    assert recalled(alice, "古いキャッシュが残っています") == ["lessons/ja.md"]
    assert recalled(alice, "请你给我的页面加一个按钮") == []
    assert recalled(alice, "ボタンを追加してください") == []
