"""A program written against a release keeps working. Lines are added to names.txt, and never changed."""

import pytest
from released import surface


def test_every_released_name_is_still_there_and_takes_the_same_calls():
    now = dict(map(surface.parts, surface.current()))
    lines = surface.released()
    assert len(lines) > 1000
    parsed = zip(lines, map(surface.parts, lines), strict=True)
    assert [
        line
        for line, (name, old) in parsed
        if name not in now or not surface.takes_every_call_of(now[name], old)
    ] == []


def test_every_name_is_on_record():
    assert set(surface.current()) <= set(surface.released()), "run `make reference`"


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ("(a, b=1, *, c=2, **more)", True),
        ("(a, b=1, d=0, *, c=2, e=0, **more)", True),
        ("(a=0, b=1, c=2, **more)", True),
        ("(b=1, a=0, *, c=2, **more)", False),
        ("(a, b=2, *, c=2, **more)", False),
        ("(a, b, *, c=2, **more)", False),
        ("(a, *, b=1, c=2, **more)", False),
        ("(a, /, b=1, *, c=2, **more)", False),
        ("(a, b=1, *, c=2, d, **more)", False),
        ("(a, b=1, *, c=2)", False),
        ("", False),
    ],
)
def test_a_broken_signature_is_noticed(new, is_kept):
    old, new = (surface.parts(f"python f{each}")[1] for each in ("(a, b=1, *, c=2, **more)", new))
    assert surface.takes_every_call_of(new, old) == is_kept
