"""Bytes to text, for every file that people edit or export."""


def decoded(data: bytes) -> str:
    """Decode by the byte order mark, or else as UTF-8, as Windows text, and at last as Latin-1."""
    # This tries encodings in order. Detectors that go by statistics misread a file with one accent in it.
    from bs4 import UnicodeDammit  # on use, since it is slow to import

    encodings = ["utf-8", "windows-1252", "latin-1"]
    return (UnicodeDammit(data, user_encodings=encodings).unicode_markup or "") if data else ""
