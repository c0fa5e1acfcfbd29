"""HTML for reports and notebooks. Whatever a template prints is escaped."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from sqlgain.markup.phrases import amount_text, label_text, short_rate_text
from sqlgain.text import printable, rows_text, weight_text


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def percent(share: float) -> str:
    """A share that never rounds to none or all unless it is so."""
    if 1e-12 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def _asset(*names: str) -> Markup:
    return Markup("".join((files(__name__) / name).read_text(encoding="utf-8") for name in names))


def _digest(text: str) -> Markup:
    """How a content security policy names the one style or script that it allows."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'")


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(asset=_asset)
    environment.filters.update(
        percent=percent,
        rate=short_rate_text,
        amount=amount_text,
        label=label_text,
        rows=rows_text,
        weight=weight_text,
        digest=_digest,
    )
    return environment
