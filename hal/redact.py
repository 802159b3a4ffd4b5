"""Keeps the passwords in camera URLs out of messages and files."""

import re

# A password may hold any character, "@" and "/" among them, so the match runs to the last "@".
# A URL that was taken for a path has lost one of its two slashes.
_USER_INFO = re.compile(r"(://?[^\s:/]*:)(?:(?!://).)*@")
_QUERY = re.compile(
    r"([?&;/_][\w-]*?(?:pass(?:word|wd)?|pwd|pw|token|secret|key|auth)=)[^&\s\"]+", re.IGNORECASE
)


def redact(text: str) -> str:
    """Return `text` with the password of any URL in it replaced by `***`."""
    if ":/" not in text:
        return text
    return _QUERY.sub(r"\1***", _USER_INFO.sub(r"\1***@", text))
