"""Users' text made safe to show, and numbers made easy to read."""

from __future__ import annotations

import re

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_URL_PASSWORD = re.compile(r"(://[^\s:/]*:)(?!\d+(?:/[^\s@]*)?(?:[\s'\"]|$))\S{0,500}(?=@)")
_SECRET_SETTING = re.compile(
    r"((?:password|passcode|passwd|pwd|token|secret|secret_access_key|signature|\bsig|api_?key)=)"
    r"(?:''.*?''|[^\s&;'\"]+)",
    re.IGNORECASE,
)
#: A string, a quoted name or a comment.
_SQL_TEXT = re.compile(
    r"""(['"`])(?:(?!\1).|\1\1)*\1?|(\$\w*\$).*?(?:\2|\Z)|--[^\n]*|/\*.*""", re.DOTALL
)


def without_secrets(text: str) -> str:
    """`text` with the passwords and tokens of URLs and connection strings masked."""
    return _SECRET_SETTING.sub(r"\1***", _URL_PASSWORD.sub(r"\1***", text))


def sql_without_secrets(sql: str) -> str:
    """`sql` with the secrets in its strings masked. Outside them, `token=3` tests a column."""
    # Engines disagree on whether a backslash escapes a quote, so there a string's end is unknown.
    if re.search(r"""\\['"]""", sql):
        return without_secrets(sql)
    return _SQL_TEXT.sub(lambda text: without_secrets(text[0]), sql)


def printable(text: str) -> str:
    """`text` on one line, with control codes spelt out so that no terminal obeys them."""
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], text)


def weight_text(weight: float) -> str:
    return f"{weight:,.2f}".removesuffix(".00") if weight >= 1 else f"{weight:.2g}"


def rows_text(weight: float) -> str:
    return f"{weight_text(weight)} {'row' if weight == 1 else 'rows'}"
