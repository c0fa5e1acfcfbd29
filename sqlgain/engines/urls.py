"""Reading a database URL."""

from __future__ import annotations

from contextlib import suppress

import sqlalchemy

from sqlgain.errors import SqlgainError, option


def parsed_url(text: str) -> sqlalchemy.URL:
    """Errors here never quote the URL or chain to one that does, as it may hold a password."""
    url = None
    with suppress(sqlalchemy.exc.ArgumentError, ValueError):
        url = sqlalchemy.make_url(text.strip())
    # A bare @ in a password would put the rest of it in the host's or the database's name.
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise SqlgainError(
            f"{option('db')} is not a valid URL. Write it as engine://user:password@host:port/"
            "database, with %40 for an @ in the password."
        )
    return url
