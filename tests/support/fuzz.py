"""Sound input, spoiled at random: its bytes, or the values in its JSON."""

import json

SPLINTERS = (
    *(b"\0", b"\xff", b"\r", b"\n", b"\t", b"\xef\xbb\xbf", "\u2028".encode(), "\x85".encode()),
    *(b"\n---\n", b"\n...\n", b": ", b"- ", b"? ", b"&a ", b"*a", b"!!set ", b"<<: ", b"|\n", b"#"),
    *(b'"', b"'", b"\\", b"\\ud800", b"\\U99999999", b"```", b"{", b"}", b"]", b",", b"(a+)+$"),
    *(b"[" * 3000, b"9" * 5000, b" " * 5000, b"1e999", b".nan", b"null", b"-1", b"0000-00-00"),
)
ODD_VALUES = (
    *(None, True, 0, -1, 1.5, 2.0, 10**30, 1e308, float("inf"), float("nan")),
    *("", " ", "\0", "\ud800", "../..", "a/b", "x" * 5000, "`" * 500, "'", "\n"),
    *("9999-12-31T23:59:59.999999+00:00", "0000-01-01T00:00:00.000000+00:00"),
    *("2016-12-31T23:59:60.000000+00:00", "2025-02-30T00:00:00+00:00"),
    *([], [[]], [None], ["a", 1], {}, {"a": {}}, [{"text": 1}]),
)


def spoiled_bytes(data, random):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 0, 1, 8, 40])
        middle = random.choice([b"", data[start:end] * 2, *random.sample(SPLINTERS, 6)])
        data = data[:start] + middle + data[end:]
    return data


def spoiled_value(value, random):
    """A copy in which one value, at any depth, is odd or missing."""
    value = json.loads(json.dumps(value))
    parent, key = random.choice(list(_places(value)))
    if random.random() < 0.15:
        del parent[key]
    else:
        parent[key] = random.choice(ODD_VALUES)
    return value


def spoiled_json(value, random):
    if random.random() < 0.3:
        return spoiled_bytes(json.dumps(value).encode(), random)
    return json.dumps(spoiled_value(value, random)).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
