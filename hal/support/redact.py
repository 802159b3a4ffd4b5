"""Keeps the secrets in devices' addresses out of messages and files.

Cameras take passwords and tokens in the user name, the path, the query and the fragment, under
names of their makers' choosing. So only what is known to be harmless is shown: the scheme, the host
and port, and parts made of the words below. Every other part becomes `***`.
"""

import re

MASK = "***"


def _one_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_WORD = _one_of("""
    access api asf av avc avi axis back bin caller cam camera capture cgi ch channel color colour
    current debug default depth dev door error extra false faststream feed flv front garage garden
    gate h head hevc hd high hls http id image img index info ipcam isapi jpeg jpg left listener
    live low m3u8 main media amp mjpeg mjpg mkv mov mp mpeg mpegts multicast my net onvif out
    picture play porch preview primary profile ptu ptz raw real monitor rear rgb right room rtp
    rtsp sd sdp secondary snapshot stream streaming sub tcp test track true ts udp unicast video
    view warning web webm yard ign_set_control poll_modem
""")
_NUMBER = r"(?:\d{1,3}|\d\d0\d|\d{3,4}x\d{3,4}|\d{3,4}p)(?!\d)"
_PLAIN = re.compile(rf"[a-z]?|(?:(?:{_WORD}s?|(?<![a-z])v(?=\d)|{_NUMBER})[-_.]?){{1,7}}", re.I)
_AMOUNT_KEY = _one_of("""
    bitrate buffer_size compression fifo_size fps framerate height latency n overrun_nonfatal
    pkt_size quality rate timeout ttl width
""")
_CHOICE_KEY = _one_of("""
    action camera channel chn codec format logging mode profile proto res resolution rtsp_transport
    size src stream streamprofile subtype topic transport transportmode type videocodec
""")
_USER_KEY = _one_of("user username usr loginuse")
# These keys' names may be shown. Any other could itself be a token, with "=" for its padding.
_SECRET_KEY = _one_of("auth key loginpas p pass passphrase passwd password pw pwd secret token")
_KEY = f"(?:{_AMOUNT_KEY}|{_CHOICE_KEY}|{_USER_KEY}|{_SECRET_KEY})"
_ACCOUNT = re.compile(r"[a-z]{0,3}|admin|root|user|operator|viewer|guest|service", re.I)
_HOST = re.compile(r"(?:[\w.-]*|\[[\w:.%]+\])(?::\d{1,5})?")
_LOCAL_SCHEME = re.compile(r"(?:file|hwgrep|spy|alt|cp2110|ftdi):/+", re.I)

# A password may hold any character, spaces and "@" among them, so it runs to the last "@".
_PASSWORD = r":(?:(?!://).)*@"
_IP = r"\d+\.\d+\.\d+\.\d+"
_DOMAIN = r"[\w.-]+\.[a-z]+"
_ADDRESS = re.compile(
    rf"""
    # A URL that was taken for a path has lost one of its two slashes.
    (?P<scheme>(?<![a-z0-9])[a-z][a-z0-9]+:(?://?|\\))(?P<url>(?:[^\s:/]*{_PASSWORD})?\S*)
    | (?<![^\s'"(=])(?![a-z]:[/\\]|[^\s:]+:[/\\])(?P<slashes>//)?(?P<bare>
        (?: ^[^\s:/\\'"(=]+(?=:\S){_PASSWORD}(?<!\s@)
          | [^\s:/\\'"(=]*:\S*@
          | [^\s:/\\'"(=]+@(?={_IP}|[\w.-]+:\d|{_DOMAIN}/)
          | (?:{_IP}|[\w.-]+:\d+)[/?\#]
          | (?:{_DOMAIN}/|[\w.-]+(?:/[^\s?]*)?\?)(?=\S*=)
        )\S*
    )
    """,
    re.I | re.X,
)
_REST_OF_VALUE = re.compile(r"^(\S*=\*\*\*) .*?(?=: |$)")


def redact(text: str) -> str:
    """Return `text` with all that may be secret in its addresses replaced by `***`.

    File paths and device names are left alone, and so is text that is already redacted.
    """
    # Where the text begins with its address, a last value may go on after a space.
    return _REST_OF_VALUE.sub(r"\1", _ADDRESS.sub(_redact_address, text))


def is_redacted(address: object) -> bool:
    """Tell whether this is an address that has lost its secrets, and so leads nowhere."""
    return isinstance(address, str) and MASK in address and address == redact(address)


def _redact_address(found: re.Match[str]) -> str:
    start, whole = found["scheme"] or found["slashes"] or "", found["url"] or found["bare"] or ""
    if _LOCAL_SCHEME.fullmatch(start) and not re.search("@|://", whole):
        return found[0]
    address = whole.rstrip(":;,.)'\"")
    punctuation = whole[len(address) :]
    login, at, place = address.rpartition("@")
    host, path, query, fragment = _split(place)
    if re.search("[/?#]", login) and _HOST.fullmatch(_split(login)[0]):
        # The "@" may end a password or lie within a token, so no part is known to be the host.
        return start + MASK + punctuation
    parts = (
        _redact_login(login) + at,
        host if _HOST.fullmatch(host) else MASK,
        _redact_path(path),
        query and "?" + _redact_fields(query[1:]),
        fragment and "#" + MASK,
    )
    return start + "".join(parts) + punctuation


def _split(place: str) -> tuple[str, ...]:
    """Return the host, path, query and fragment, each with the sign that begins it."""
    parts = re.fullmatch(r"([^/?#]*)([^?#]*)([^#]*)(.*)", place, re.S)
    assert parts
    return parts.groups()


def _redact_login(login: str) -> str:
    user, _, password = login.partition(":")
    if not password:
        return login and MASK
    return f"{user if _ACCOUNT.fullmatch(user) else MASK}:{MASK}"


def _redact_path(path: str) -> str:
    """Hide all from the first unknown segment on, since a token may hold "/"."""
    shown = []
    for segment in path.split("/"):
        shown.append(_redact_fields(segment))
        if MASK in shown[-1]:
            break
    return "/".join(shown)


def _redact_fields(fields: str) -> str:
    pieces = re.split(rf"([&;]|_(?=(?:{_SECRET_KEY}|channel|stream)=))", fields, flags=re.I)
    pieces[::2] = map(_redact_field, pieces[::2])
    return "".join(pieces)


def _redact_field(field: str) -> str:
    key, equals, value = field.lower().partition("=")
    if not equals:
        return field if _PLAIN.fullmatch(field) else MASK
    if not re.fullmatch(_KEY, key):
        return MASK
    is_harmless = (
        (re.fullmatch(_AMOUNT_KEY, key) and re.fullmatch(r"[\d.]{1,9}", value))
        or (re.fullmatch(_CHOICE_KEY, key) and all(map(_PLAIN.fullmatch, value.split("/"))))
        or (re.fullmatch(_USER_KEY, key) and _ACCOUNT.fullmatch(value))
    )
    return field if is_harmless else f"{field.partition('=')[0]}={MASK}"
