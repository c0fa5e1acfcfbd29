import signal

import duckdb
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# A shell makes its background jobs ignore Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--db",
        metavar="URL",
        help="Run only the conformance suite, in the empty schema that this URL names.",
    )


def pytest_configure(config):
    if config.getoption("db"):
        config.option.markexpr = ""
        # Longer tracebacks show the arguments of calls, and the URL may hold a password.
        config.option.tbstyle = config.option.tbstyle.replace("auto", "short")


def pytest_collection_modifyitems(config, items):
    def is_for_given_db(item):
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        return parameters.get("site", parameters.get("engine")) == "given"

    items[:] = [item for item in items if is_for_given_db(item) == bool(config.getoption("db"))]


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection
