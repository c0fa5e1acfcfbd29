import sqlgain


def model(dbt, session):
    return sqlgain.grow(dbt.ref("customers"), "status", db=session).to_relation()
