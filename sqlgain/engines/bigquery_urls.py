"""From a BigQuery URL to a client."""

from __future__ import annotations

import os
from typing import Any

from sqlgain.engines.base import first_line, missing_driver
from sqlgain.engines.urls import parsed_url
from sqlgain.errors import SqlgainError, closest, option

_PARAMETERS = ("api_endpoint", "credentials_path", "location", "maximum_bytes_billed")


def client_for(text: str) -> Any:
    """A new client for bigquery://project/dataset."""
    url = parsed_url(text)
    project, dataset = url.host, url.database
    settings = {name: values[-1] for name, values in url.normalized_query.items()}
    if unknown := [name for name in settings if name not in _PARAMETERS]:
        raise SqlgainError(
            f'A BigQuery URL has no parameter "{unknown[0]}". {closest(unknown[0], _PARAMETERS)}'
        )
    try:
        from google.auth.credentials import AnonymousCredentials
        from google.auth.exceptions import GoogleAuthError
        from google.cloud import bigquery
        from google.oauth2.service_account import Credentials
    except ImportError as error:
        raise missing_driver("BigQuery", "bigquery") from error
    endpoint, limit = settings.get("api_endpoint"), settings.get("maximum_bytes_billed")
    if not project:
        raise SqlgainError(f"{option('db')} names no project. Write bigquery://project/dataset.")
    if limit is not None and not limit.isdecimal():
        raise SqlgainError(f'maximum_bytes_billed must be a whole number of bytes, not "{limit}".')
    defaults = bigquery.QueryJobConfig()
    if dataset:
        defaults.default_dataset = bigquery.DatasetReference(project, dataset)
    if limit is not None:
        defaults.maximum_bytes_billed = int(limit)
    try:
        credentials = None
        if endpoint and not endpoint.startswith("https://"):
            # An emulator needs no token, and none is sent unencrypted.
            credentials = AnonymousCredentials()
        elif path := settings.get("credentials_path"):
            credentials = Credentials.from_service_account_file(os.path.expanduser(path))
        return bigquery.Client(
            project,
            credentials,
            location=settings.get("location"),
            default_query_job_config=defaults,
            client_options={"api_endpoint": endpoint},
        )
    except (AttributeError, GoogleAuthError, OSError, ValueError) as error:
        problem = no_credentials(error)
    # Raised out here, because the error in a key file holds the file's text.
    raise SqlgainError(problem)


def no_credentials(error: Exception) -> str:
    return (
        f"Cannot sign in to BigQuery: {first_line(error).rstrip('.')}. Run `gcloud auth "
        "application-default login`, or name a service account's key file in credentials_path."
    )
