"""The generated pages say what the code does."""

import api_page
import pytest
import settings_page

from teem.settings import Settings


@pytest.mark.parametrize("tool", [api_page, settings_page])
def test_the_page_is_current(tool):
    assert tool.PAGE.read_text(encoding="utf-8") == tool.page(), "run `make reference`"


def listed_fields():
    return [
        each for tables in settings_page.chapters().values() for *_, keys in tables for each in keys.items()
    ]


def test_every_setting_is_explained():
    assert [key for key, field in listed_fields() if not field.description] == []


def test_every_nested_table_is_listed():
    def tables_in(annotation):
        if isinstance(annotation, type) and issubclass(annotation, Settings):
            yield annotation
        for part in getattr(annotation, "__args__", ()):
            yield from tables_in(part)

    listed = {(key, field.description) for key, field in listed_fields()}
    nested = {kind for _, field in listed_fields() for kind in tables_in(field.annotation)}
    assert len(nested) > 20
    wanted = {(key, field.description) for kind in nested for key, field in kind.model_fields.items()}
    assert {key for key, _ in wanted - listed} <= {"kind"}
