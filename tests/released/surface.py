"""All that programs and files may name, a line each. Run it to add today's new lines to names.txt."""

import ast
from pathlib import Path

import api_page
import settings_page
import typer

from teem.cli.commands import app
from teem.routines.base import ROUTINES
from teem.species.body import looks
from teem.species.presets import built_in

NAMES = Path(__file__).with_name("names.txt")


def released():
    return NAMES.read_text(encoding="utf-8").splitlines()


def current():
    for section, entries in api_page.sections().items():
        for line, _, members in entries:
            yield f"python {section}.{line}"
            yield from (f"python {section}.{line.partition('(')[0]}.{member}" for member in members)
    for tables in settings_page.chapters().values():
        for title, _, keys in tables:
            table = title.replace("`", "")
            yield f"table {table}"
            for key, field in keys.items():
                yield f"setting {table}: {key}"
                for choice in settings_page.choices(field.annotation):
                    yield f"choice {table}: {key} = {choice.strip('`')}"
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name}"
        for option in command.params:
            yield from (
                f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts) if flag[0] == "-"
            )
    for kind, names in {"scene": built_in("scene"), "species": built_in("species"), "look": looks()}.items():
        yield from (f"{kind} {name}" for name in names)
    for name, routine in ROUTINES.items():
        if not hasattr(routine, "function"):
            yield from (
                f"state {name}: {number} is {state}" for number, state in enumerate(routine.state_names)
            )


def parts(line):
    """A line's name, and its parameters if it has any."""
    name, bracket, rest = line.partition("(") if line.startswith("python ") else (line, "", "")
    return name, ast.parse(f"def f({rest.replace('…', '...')}: pass").body[0].args if bracket else None


def takes_every_call_of(new, old):
    if old is None:
        return True
    if new is None or (old.vararg and not new.vararg) or (old.kwarg and not new.kwarg):
        return False
    before, now = defaults(old), defaults(new)
    return (
        positional(new)[: len(positional(old))] == positional(old)
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and all(name in now and default in (None, now[name]) for name, default in before.items())
        and all(now[name] is not None for name in now.keys() - before.keys())
    )


def positional(parameters):
    return [each.arg for each in (*parameters.posonlyargs, *parameters.args)]


def defaults(parameters):
    """The text of each one's, or None."""
    values = dict.fromkeys(positional(parameters))
    values |= zip(reversed(positional(parameters)), reversed(parameters.defaults), strict=False)
    values |= zip((each.arg for each in parameters.kwonlyargs), parameters.kw_defaults, strict=True)
    return {name: value and ast.unparse(value) for name, value in values.items()}


if __name__ == "__main__":
    NAMES.write_text("".join(f"{line}\n" for line in sorted({*released(), *current()})), encoding="utf-8")
