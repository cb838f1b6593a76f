"""Takes passwords out of URIs and connection strings. The patterns take linear time."""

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


def without_passwords(text: str) -> str:
    """The user goes with the password, so that a dataset keeps one name whoever reads it."""
    if "@" in text:
        text = _ORACLE_LOGIN.sub(r"\1@", _USER_AND_PASSWORD.sub("://", text))
    return _PARAMETER.sub(rf"\1{HIDDEN}", text) if "=" in text else text


def value_without_passwords(value: Any, spelled: str) -> Any:
    """`spelled` is the value as JSON with no needless escape. Most hold no password."""
    return value if without_passwords(spelled) == spelled else _cleaned(value)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(map(without_passwords, value), map(_cleaned, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return without_passwords(value) if isinstance(value, str) else value
