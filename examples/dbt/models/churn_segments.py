import sqlgain


def model(dbt, session):
    return sqlgain.segments(dbt.ref("customers"), "status", db=session).to_arrow()
