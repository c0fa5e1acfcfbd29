{% set tree = ref('churn_tree') if target.type == 'duckdb' else source('trees', 'churn_tree') %}

{{ sqlgain.evaluate(ref('customers'), tree=tree) }}
