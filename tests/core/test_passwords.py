import json

import pytest

from lineage_backend.core.passwords import without_passwords
from lineage_backend.openlineage.parse import shown_value


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgres://ada:secret@db:5432/shop", "postgres://db:5432/shop"),
        ("postgres://ada:p@ss@db/shop?x=a@b", "postgres://db/shop?x=a@b"),
        ("postgres://ada@corp.com:1234@db", "postgres://db"),
        ("s3a://AKIA:wJal/K7MD+x@bucket/raw", "s3a://bucket/raw"),
        ('redis://:se"c#ret@cache:6379', "redis://cache:6379"),
        (
            "jdbc:mysql://db/x?user=ada&password=se!cret&ssl=1",
            "jdbc:mysql://db/x?user=ada&password=***&ssl=1",
        ),
        ("sqlserver://db:1433;user=a@b;PWD={a;b};x=1", "sqlserver://db:1433;user=a@b;PWD=***;x=1"),
        ("wasbs://c@acct.net/p?sv=1&sig=abc%3D", "wasbs://c@acct.net/p?sv=1&sig=***"),
        ("jdbc:oracle:thin:ada/secret@//db:1521/x", "jdbc:oracle:thin:@//db:1521/x"),
        (
            "could not reach mysql://a:b@one and mysql://c:d@two",
            "could not reach mysql://one and mysql://two",
        ),
    ],
)
def test_a_password_is_taken_out(given, shown):
    assert without_passwords(given) == without_passwords(shown) == shown
    spelled = json.dumps({given: [given]})
    for text in (spelled, spelled.replace("/", "\\/"), spelled.replace("=", "\\u003d")):
        assert shown_value(text) == {shown: [shown]}


@pytest.mark.parametrize(
    "text",
    [
        "abfss://container@account.dfs.core.windows.net/a:b@c",
        "postgres://db:5432/users/ada@example.com",
        "kafka://a:9092,b:9092/x@y",
        "http://[::1]:80/a@b",
        "s3://lake/token=1/day=2026-03-01T10:00@x",
        "ada@example.com",
        "SELECT password FROM users WHERE name = 'x'",
    ],
)
def test_other_text_stays(text):
    assert without_passwords(text) == text


@pytest.mark.parametrize("piece", ["://a:", "://a:b/", ";pwd={", "?a", ":thin:a/", "://"])
def test_long_text_that_nearly_matches_ends(piece):
    assert without_passwords(piece * 300_000 + " @=").endswith(" @=")
