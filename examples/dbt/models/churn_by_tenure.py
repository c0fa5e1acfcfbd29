import sqlgain


def model(dbt, session):
    sides = {"before": "months <= 12", "after": "months > 12"}
    return sqlgain.compare(dbt.ref("customers"), "status", db=session, **sides).to_arrow()
