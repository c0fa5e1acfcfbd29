"""The tables and models of the project that test_dbt.py builds."""

import sqlgain
from tests.helpers import reference
from tests.helpers.building import BUSY, FIXTURES, VISITS

ALGORITHMS = ("auto", "id3", "c45")


def shop(first, last):
    """Rows with a column of every kind, missing values, weights and two possible targets."""
    return f"""
        select
            i as id,
            case when i % 11 > 0 then 'plan ' || i * 7 % 3 end as plan,
            case when i % 13 > 0 then cast(i * 37 % 1009 as float8) / 8 end as spend,
            cast(i * 53 % 101 / 4.0 as decimal(6, 2)) as fee,
            date '2020-01-01' + cast(i * 37 % 1009 % 400 as integer) as joined,
            i % 2 as flag,
            i % 5 = 0 as vip,
            cast(i % 7 as varchar) as digit,
            case when i % 17 > 0 then 'region ' || i % 2 end as region,
            cast(i % 4 as float8) / 1024 as share,
            case when i % 97 = 0 then null
                when i * 37 % 1009 > 600 and i * 7 % 3 > 0 or i % 19 = 0 then 'yes' else 'no'
            end as churned
        from generate_series({first}, {last}) as numbers (i)
    """


ODD = r"""
    select
        (i * 7 % 23) / 4 as "unit price",
        ['it''s, fine', '', 'NULL', '{{ x }}', null][i % 5 + 1] as "order",
        [':p', '50%', 'a\b'][i % 3 + 1] as "a""b",
        ['</script>', '=1+1'][i % 2 + 1] as "a.b",
        i % 4 as "count",
        ['남', '여', '{% y %}'][i // 7 % 3 + 1] as "성별",
        case when i % 5 in (0, 3) and i % 3 > 0 then 'it''s 50%'
            when i * 7 % 23 > 15 then '{{ x }}' when i % 5 = 1 then '' else 'NULL'
        end as "the target"
    from range(300) as numbers (i)
"""

#: Each value is a threshold. Some round up as reals, and some down.
TENTHS = """
    select cast(i % 20 / 10 as {}) as sqlgain_stop, 'k' || i % 20 as y
    from range(200) as numbers (i)
"""

#: Each tree's source and target. Its rows are scored too.
TREES = {
    **{f"{table}_{algorithm}": (table, target, {"algorithm": algorithm})
       for table, target in [("soybean", "class"), ("odd", "the target"), ("shop", "churned")]
       for algorithm in ALGORITHMS},
    "adult_c45": ("adult", "class", {"algorithm": "c45", "max_depth": 5}),
    "adult_auto": ("adult", "class", {}),
    "flag_auto": ("shop", "flag", {}),
    "presence_c45": ("refunds", "churned", {"algorithm": "c45"}),
    "plan_auto": ("shop", "churned", {"columns": "plan"}),
    "spend_auto": ("shop", "spend", {"columns": ["joined", "plan", "churned"]}),
    "blanks_auto": ("blanks", "churned", {}),
    "visits_auto": ("visits", "y", {}),
    "binned_auto": ("shop", "spend", {"target_bins": 3}),
    "stump_c45": ("shop", "churned", {"algorithm": "c45", "max_depth": 0}),
}  # fmt: skip

#: Edits of the table shop_auto, with what `predict` must say about each.
DAMAGE = {
    "newer": (
        """update t set model = replace(model, '"format_version": 2', '"format_version": 9');"""
        "alter table t drop column value",
        "has tree format 9",
    ),
    "column": ("alter table t drop column operator", 'not a tree table: it lacks "operator"'),
    "empty": ("delete from t", "it has no root with a model"),
    "model": ("update t set model = '{oops' where depth = 0", "it has no root with a model"),
    "classes": ("update t set model = replace(model, 'classes', 'x')", "its model is malformed"),
    "type": ("update t set model = replace(model, 'double', 'x); --')", "an unknown type"),
    "positive": (
        "update t set model = replace(model, 've\": \"yes', 've\": \"x')",
        "class is unknown",
    ),
    "prior": ("update t set model = replace(model, 'prior\": ', 'prior\": -')", "its shrinkage is"),
    "short": ("delete from t where node_id = 2", "rows, but was stored with"),
    "twice": ("update t set node_id = 1 where node_id = 2", "node 1 appears twice"),
    "orphan": ("update t set parent_id = 999 where node_id = 1", "node 1 has no parent"),
    "counts": ("update t set row_count = 1 where node_id = 1", "counts that do not add up"),
    "text": ("update t set class_counts = null where node_id = 1", "has unreadable counts"),
    "label": ("update t set prediction = 'maybe' where node_id = 1", "names an unknown class"),
    "unknown": ("update t set attribute = 'x' where node_id = 1", "tests an unknown column"),
    "operator": ("update t set operator = 'or' where node_id = 1", "has an unknown operator"),
    "value": ("update t set value = null where node_id = 1", "node 1 has no value"),
    "list": ("update t set operator = 'in', value = '[1]' where node_id = 1", "no list of values"),
    "number": ("update t set value = '1 or true' where attribute = 'spend'", "not of type double"),
    "leaf": ("update t set is_leaf = true where depth = 0", "lost or gained its branches"),
}


def create_tables(con):
    reference.load(con, "adult", "adult")
    reference.load(con, "soybean", "soybean")
    for name, query in {
        "odd": ODD,
        "shop": shop(1, 2000),
        "growing": shop(1, 500),
        "spoiling": shop(1, 500),
        "large": f"select id, spend, plan, churned from ({shop(1, 102_000)})",
        "filling": "from shop where plan is not null and spend is not null and region is not null",
        "leaky": "select *, 'was ' || churned as refund, 'x' as stuck, null::text as dry from shop",
        "nested": "select plan, [flag] as tags, churned from shop",
        "narrow": "select * exclude (spend) from shop",
        "retyped": "select * replace (spend::text as spend) from shop",
        "widened": "select * replace (spend::decimal(9, 3) as spend) from shop",
        "scored": "select *, 1 as confidence from shop",
        "doubles": TENTHS.format("float8"),
        "reals": TENTHS.format("real"),
        "visits": f"select *, {BUSY} as y from ({VISITS})",
        "later": f"""
            select * exclude (flag) replace (fee * 100 as fee, if(id % 3 = 0, null, plan) as plan),
                1 as extra
            from ({shop(2001, 3000)})""",
        "spiky": "select plan, joined, if(id % 400 = 0, 1e9, spend) as spend from shop",
        "respelt": "select * replace (upper(plan) || 's' as plan) from shop",
        "refunds": "select if(churned = 'yes', 'r' || id, null) as ref, plan, churned from shop",
        "blanks": "select coalesce(ref, '') as ref, plan, churned from refunds",
    }.items():
        con.execute(f"create table {name} as {query}")
    for name, (table, target, options) in TREES.items():
        sqlgain.grow(table, target, db=con, into=name, **options)
    for table in ("doubles", "reals"):
        sqlgain.grow(table, "y", db=con, into=f"{table}_id3", algorithm="id3")
    for fixture in sorted(FIXTURES.glob("format_*.sql")):
        con.execute(fixture.read_text(encoding="utf-8"))
    flags = "is_leaf::text as is_leaf, includes_null::text as includes_null"
    con.execute(f"create table text_flags as select * replace ({flags}) from shop_auto")
    for name, (edit, _) in DAMAGE.items():
        con.execute(f"create table t as from shop_auto; {edit}; alter table t rename to bad_{name}")


def model(materialized, macro, source, **arguments):
    return materialized, macro, source, arguments


CHURN = {"target": "churned"}
CHOSEN = {
    "columns": ["ID", "digit", "flag", "vip", "fee", "plan"],
    "exclude": "plan",
    "nominal": ["fee"],
    "numeric": ["digit", "vip", "id"],
    "where": "id % 3 > 0 -- a comment",
    "base": 10,
    "order": "gain_ratio",
}
WEIGHED = {"weight": "share", "columns": ["plan", "spend"]}
HALVES = {"before": "id <= 900 and flag = 1", "after": "id > 900 and flag = 1"}
BINNED = {"target": "spend", "target_bins": 4, "columns": ["joined", "churned"]}

#: Models whose rows must equal those of the same call in Python.
MODELS = {
    "rank_adult": model("table", "rank", "adult", target="class"),
    "rank_adult_view": model("view", "rank", "adult", target="class"),
    "rank_soybean": model("table", "rank", "soybean", target="class"),
    "rank_odd": model("table", "rank", "odd", target="the target"),
    "rank_odd_view": model("view", "rank", "odd", target="the target", by='a"b'),
    "rank_shop": model("table", "rank", "shop", **CHURN),
    "rank_chosen": model("table", "rank", "shop", **CHURN, **CHOSEN),
    "rank_weighed": model("table", "rank", "shop", **CHURN, **WEIGHED, by="region"),
    "rank_binned": model("table", "rank", "shop", **BINNED),
    "rank_nested": model("table", "rank", "nested", target="plan"),
    "rank_few_values": model("table", "rank", "shop", target="flag", target_bins=9, columns="vip"),
    "rank_large": model("table", "rank", "large", **CHURN, bins=16),
    "rank_large_exact": model("table", "rank", "large", **CHURN, bins=0, columns=["spend"]),
    "rank_of_view": model("table", "rank", "shop_view", **CHURN, columns=["plan", "spend"]),
    "rank_number": model("table", "rank", "shop", target="spend", weight="share"),
    "rank_number_of_view": model("table", "rank", "shop_view", target="fee", columns="plan"),
    "rank_number_view": model("view", "rank", "spiky", target="spend", by="plan"),
    "rank_number_large": model("table", "rank", "large", target="spend", bins=16),
    "rank_flag_of_view": model("table", "rank", "shop_view", target="flag", columns="id"),
    "breakdown_shop": model("table", "breakdown", "shop", **CHURN),
    "breakdown_soybean": model(
        "table", "breakdown", "soybean", target="class", positive="charcoal-rot"
    ),
    "breakdown_odd": model("view", "breakdown", "odd", target="the target", positive="NULL"),
    "breakdown_chosen": model(
        "table", "breakdown", "shop_view", **CHURN, weight="share", max_bins=3, monotonic=True
    ),
    "breakdown_blanks": model("table", "breakdown", "blanks", **CHURN),
    "breakdown_number": model("table", "breakdown", "spiky", target="spend"),
    "breakdown_visits": model("table", "breakdown", "visits", target="y", positive="late"),
    "breakdown_large": model("table", "breakdown", "large", **CHURN),
    "drift_halves": model("table", "drift", "shop", **HALVES),
    "drift_odd": model("view", "drift", "odd", before='"count" = 0', after='"count" in (1, 2)'),
    "drift_baseline": model(
        "table", "drift", "later", baseline="shop_view", weight="share", exclude="extra"
    ),
    "drift_large": model("table", "drift", "large", before="spend < 9", after="spend > 20"),
    **{
        f"evaluate_{tree}": model("table", "evaluate", TREES[tree][0], tree=tree)
        for tree in ("shop_auto", "shop_c45", "odd_id3", "flag_auto", "spend_auto", "binned_auto")
    },
    "evaluate_chosen": model(
        "view",
        "evaluate",
        "shop_view",
        tree="shop_c45",
        weight="share",
        threshold=0.9,
        positive="no",
        base=10,
        where="id > 50",
    ),
    "entropy_adult": model("table", "entropy", "adult", target="class"),
    "entropy_odd": model("view", "entropy", "odd", target="the target", base=3),
    "entropy_binned": model("table", "entropy", "shop", target="fee", target_bins=5, weight="id"),
    "entropy_nominal": model("table", "entropy", "shop_view", target="fee", nominal=["fee"]),
    **{
        f"predict_{tree}": model(
            "table",
            "predict",
            table,
            tree=tree,
            probabilities=table != "adult" and "spend" not in tree,
        )
        for tree, (table, *_) in TREES.items()
    },
    "predict_view": model("view", "predict", "shop", tree="shop_c45", prefix="p ", where="id < 99"),
    "predict_threshold": model("table", "predict", "shop", tree="shop_auto", threshold=0.05),
    "predict_shared": model(
        "view", "predict", "shop", tree="shop_c45", threshold=0.9, positive="NO"
    ),
    "predict_number": model(
        "table", "predict", "shop", tree="flag_auto", threshold=0.4, positive=0
    ),
    "predict_unseen": model("table", "predict", "respelt", tree="plan_auto", allow_unseen=True),
    "predict_format_1": model("table", "predict", "parcels", tree="auto_tree", probabilities=True),
    "predict_format_1_rare": model("table", "predict", "parcels", tree="c45_tree", threshold=0.2),
    "predict_format_2": model("table", "predict", "shipments", tree="late_tree"),
    "predict_format_2_number": model("view", "predict", "shipments", tree="hours_tree"),
    "predict_format_3": model("table", "predict", "claims", tree="refund_tree"),
    "predict_text_flags": model("table", "predict", "shop", tree="text_flags"),
    "predict_widened": model("table", "predict", "widened", tree="shop_auto"),
}

#: Views that are read only after their tables have changed.
LIVE_VIEWS = {
    "live_rank": model("view", "rank", "growing", **CHURN, columns=["spend", "plan"], bins=16),
    "live_weighed": model("view", "rank", "growing", **CHURN, **WEIGHED),
    "live_binned": model("view", "rank", "growing", target="id", target_bins=3, columns="plan"),
    "live_entropy": model("view", "entropy", "growing", **CHURN),
    "live_predict": model("view", "predict", "filling", tree="shop_c45", probabilities=True),
}

#: Models that must fail to compile, with what they must say.
REFUSED = {
    "option": (model("table", "rank", "shop", **CHURN, wieght="id"), '"wieght". Closest: "weight"'),
    "no_target": (model("table", "rank", "shop"), "rank needs a value for `target`"),
    "target": (model("table", "rank", "shop", target="chrun"), 'column. Closest: "churned"'),
    "exclude": (model("view", "rank", "shop", **CHURN, exclude=["qq"]), '`exclude` names "qq"'),
    "list": (model("table", "rank", "shop", **CHURN, columns=3), "`columns` must be a list"),
    "order": (model("table", "rank", "shop", **CHURN, order="1; --"), "`order` must be one of"),
    "base": (model("table", "entropy", "shop", **CHURN, base=1), "`base` must be a number above"),
    "bins": (model("table", "rank", "shop", **CHURN, bins="9"), "`bins` must be 0 (exact) or"),
    "by": (model("table", "rank", "shop", **CHURN, by="churned"), "`by` cannot be the target"),
    "both": (model("table", "rank", "shop", **CHURN, nominal="id", numeric="id"), "both `nominal`"),
    "none_left": (model("table", "rank", "shop", **CHURN, columns=[]), "no column left"),
    "nested": (model("table", "rank", "nested", target="tags"), "nested or binary type"),
    "text_bins": (model("table", "rank", "shop", **CHURN, target_bins=2), "out `target_bins`"),
    "text_weight": (model("table", "rank", "shop", **CHURN, weight="plan"), "`weight` names"),
    "bad_weight": (model("table", "rank", "shop", **CHURN, weight="spend"), "`weight` is negative"),
    "no_weight": (model("view", "rank", "shop", **CHURN, **WEIGHED, where="share = 0"), "weight 0"),
    "no_rows": (model("table", "rank", "shop", **CHURN, where="id < 0"), "has no rows"),
    "no_classes": (
        model("table", "entropy", "shop", target="plan", where="plan is null"),
        "missing in every row",
    ),
    "measured": (model("view", "entropy", "shop_view", target="spend"), "more than 32 values"),
    "rate_of_many": (model("table", "breakdown", "shop", target="plan"), "has 3 classes. Name the"),
    "rate_of_one": (
        model("table", "breakdown", "shop", target="vip", where="vip"),
        '"true" in every row',
    ),
    "rate_unknown": (model("table", "breakdown", "shop", **CHURN, positive="ys"), 't: "yes"'),
    "rate_of_number": (
        model("table", "breakdown", "shop", target="fee", positive=1),
        "measurement",
    ),
    "max_bins": (model("table", "breakdown", "shop", **CHURN, max_bins=1), "from 2 to 1000"),
    "no_periods": (model("table", "drift", "shop", before="id < 9"), "Say what to compare"),
    "both_ways": (model("table", "drift", "shop", **HALVES, baseline="later"), "Say what to"),
    "no_before": (
        model("table", "drift", "shop", before="id < 0", after="id > 0"),
        "meet `before`",
    ),
    "overlap": (model("table", "drift", "shop", before="id < 9", after="id > 5"), "both choose 3"),
    "weightless": (
        model("table", "drift", "shop", before="share = 0", after="share > 0", weight="share"),
        'No row of the "before" period',
    ),
    "unshared": (model("table", "drift", "later", baseline="shop", weight="extra"), "not share"),
    "no_actual": (model("table", "evaluate", "spiky", tree="plan_auto"), 'names "churned"'),
    "classes": (model("table", "rank", "shop", target="id", nominal="id"), "more classes than"),
    "absent": (model("table", "rank", "absent", **CHURN), "which does not exist"),
    "lost": (model("table", "predict", "narrow", tree="shop_auto"), '`tree` names "spend"'),
    "retyped": (model("table", "predict", "retyped", tree="shop_auto"), "was grown on double"),
    "taken": (model("table", "predict", "scored", tree="shop_auto"), "Set `prefix`"),
    "unseen": (model("table", "predict", "respelt", tree="plan_auto"), '"plan" in 1,819 (such as'),
    "threshold": (model("table", "predict", "shop", tree="shop_auto", threshold=2), "from 0 to 1"),
    "positive": (model("table", "predict", "shop", tree="shop_auto", positive="ys"), 't: "yes"'),
    "no_positive": (model("table", "predict", "odd", tree="odd_auto", threshold=0.5), "one class"),
    "number": (model("table", "predict", "shop", tree="spend_auto", threshold=0), "about classes"),
    "no_tree": (model("table", "predict", "shop", tree="shop"), "is not a tree table"),
    **{
        f"tree_{name}": (model("table", "predict", "shop", tree=f"bad_{name}"), message)
        for name, (_, message) in DAMAGE.items()
    },
}
