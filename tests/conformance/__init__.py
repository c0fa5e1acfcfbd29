"""One suite for every engine: each must give the results that DuckDB gives."""

import pytest

pytest.register_assert_rewrite("tests.conformance.comparing")
