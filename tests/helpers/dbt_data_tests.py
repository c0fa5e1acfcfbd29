"""The data tests of the project that test_dbt.py builds."""

from tests.helpers.dbt_cases import CHURN, HALVES

PLAN = {"column_name": "plan"}
ROW_ID = {"column_name": "id", "nominal": "id"}
#: So few that chance alone gives a high PSI.
FEW_ROWS = {"before": "id <= 12", "after": "id > 1988", "columns": "fee"}
LATER, TREE = "source('raw', 'later')", "source('raw', 'shop_auto')"
#: Data tests on the table leaky: their arguments and config, and how many rows fail them.
DATA_TESTS = {
    "leak_found": ("no_leak", {**CHURN, "columns": ["id", "refund", "plan"]}, {}, 1),
    "leak_left_out": ("no_leak", {**CHURN, "exclude": "refund"}, {}, 0),
    "leak_in_column": ("no_leak", {**CHURN, "column_name": "refund"}, {}, 1),
    "leak_elsewhere": ("no_leak", {**CHURN, **PLAN}, {}, 0),
    "gain_enough": ("gain_at_least", {**CHURN, **PLAN, "floor": 0.05}, {}, 0),
    "gain_short": ("gain_at_least", {**CHURN, **PLAN, "floor": 0.5}, {}, 1),
    "gain_filtered": ("gain_at_least", {**CHURN, **PLAN, "floor": 0.05}, {"where": "spend < 9"}, 1),
    "gain_by_chance": ("gain_at_least", {**CHURN, **ROW_ID, "floor": 0.05}, {}, 1),
    "gain_as_named": ("gain_at_least", {**CHURN, **ROW_ID, "floor": 0.05, "score": "gain"}, {}, 0),
    "drift_none": ("no_drift", HALVES, {}, 0),
    "drift_found": ("no_drift", {"baseline": LATER, "exclude": "id"}, {"where": "vip"}, 2),
    "drift_in_column": ("no_drift", {"baseline": LATER, **PLAN}, {}, 1),
    "drift_allowed": ("no_drift", {"baseline": LATER, **PLAN, "max_psi": 9}, {}, 0),
    "drift_by_chance": ("no_drift", FEW_ROWS, {}, 0),
    "auc_enough": ("auc_at_least", {"tree": TREE, "floor": 0.8}, {}, 0),
    "auc_short": ("auc_at_least", {"tree": TREE, "floor": 0.8}, {"where": "spend < 50"}, 1),
    "auc_undefined": ("auc_at_least", {"tree": TREE, "floor": 0}, {"where": "churned = 'no'"}, 1),
    "entropy_on_bounds": (
        "entropy_between", {"column_name": "flag", "min_value": 1, "max_value": 1}, {}, 0
    ),
    "entropy_of_measurement": ("entropy_between", {"column_name": "spend", "min_value": 8}, {}, 0),
    "entropy_high": ("entropy_between", {**PLAN, "max_value": 1.7}, {}, 1),
    "entropy_stuck": ("entropy_between", {"column_name": "stuck", "min_value": 0.1}, {}, 1),
    "entropy_dry": ("entropy_between", {"column_name": "dry", "min_value": 0.1}, {}, 1),
    "entropy_no_rows": ("entropy_between", {**PLAN, "min_value": 0.1}, {"where": "id < 0"}, 1),
}  # fmt: skip

#: Data tests that must fail to compile, with what they must say.
REFUSED_TESTS = {
    "no_floor": ("gain_at_least", {**CHURN, **PLAN}, "needs a value for `floor`"),
    "no_bounds": ("entropy_between", PLAN, "needs `min_value`, `max_value` or both"),
    "crossed": ("entropy_between", {**PLAN, "min_value": 2, "max_value": 1}, "`min_value` cannot"),
    "percent": ("auc_at_least", {"tree": TREE, "floor": 75}, "from 0 to 1"),
    "auc_of_number": ("auc_at_least", {"tree": "source('raw', 'spend_auto')", "floor": 0}, "`r2`"),
    "misspelt": ("no_leak", {**CHURN, "exlude": ["id"]}, 'Closest: "exclude"'),
}
