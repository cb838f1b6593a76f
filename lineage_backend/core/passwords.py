"""Takes passwords out of URIs, connection strings and SQL. The patterns take linear time."""

import re
from typing import Any

HIDDEN = "***"
# People paste passwords unescaped: one ends at the authority's last `@`, else at the first of all.
_USER_AND_PASSWORD = re.compile(
    r"""://[^\s/:?#;\[]*+:(?!/|\d++(?![^\s/?;,#"')]))(?:[^\s/?;]*@|(?:(?!://)[^\s@])*+@)"""
)
_ORACLE_LOGIN = re.compile(r"(:(?:thin|oci):)[^\s/@:]++/[^\s@:]++@")
_PARAMETER = re.compile(
    r"([?&;] ?(?i:[\w.-]{0,40}?(?:password|passwd|pwd|secret|token|signature"
    r"|(?:api|access|account|private|secret)[_.-]?key)|sig)=)(?:\{[^{}]*+\}|[^&;\s]++)"
)
# SQL is also met inside JSON, where a line break and a double quote are escaped.
_SPACE = r"(?:\s|\\[nrt])"
_SECRET_NAME = (
    r"(?:password|passwd|credentials?|secret|token|key[_.]id|connection_string"
    r"|(?:api|access|account|private|secret|master|symmetric)[_.-]?key)"
)
_SQL_SECRET = re.compile(
    rf"""((?:{_SECRET_NAME}|identified{_SPACE}++(?:with \w{{1,40}} )?by)"""
    rf"""(?:(?:'|\\?")?{_SPACE}*+=>?{_SPACE}*+|{_SPACE}++)[NE]?)"""
    r"""(?:(')(?:[^'\\]|''|\\.?)*+'?|(\\?")[^"]*+"?|(\$\$)(?:[^$]|\$(?!\$))*+\$*)"""
    r"""|(identified by |(?<=[\s'])password=)[^\s'";,)]++""",
    re.IGNORECASE,
)
_SECRET_WORDS = ("passw", "credential", "secret", "token", "key", "identified", "connection_string")


def without_passwords(text: str) -> str:
    """The user goes with the password, so that a dataset keeps one name whoever reads it."""
    if "@" in text:
        text = _ORACLE_LOGIN.sub(r"\1@", _USER_AND_PASSWORD.sub("://", text))
    lowered = text.lower() if "'" in text or '"' in text or " " in text else ""
    if any(word in lowered for word in _SECRET_WORDS):
        text = _SQL_SECRET.sub(_hidden_in_sql, text)
    return _PARAMETER.sub(rf"\1{HIDDEN}", text) if "=" in text else text


def _hidden_in_sql(found: re.Match[str]) -> str:
    quote = found[2] or found[3] or found[4] or ""
    return f"{found[1] or found[5]}{quote}{HIDDEN}{quote}"


def value_without_passwords(value: Any, spelled: str) -> Any:
    """`spelled` is the value as JSON with no needless escape. Most hold no password."""
    return value if without_passwords(spelled) == spelled else _cleaned(value)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(map(without_passwords, value), map(_cleaned, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return without_passwords(value) if isinstance(value, str) else value
