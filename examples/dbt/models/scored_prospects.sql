{# PostgreSQL has no Python models, so there the tree comes from `sqlgain grow`. #}
{% set tree = ref('churn_tree') if target.type == 'duckdb' else source('trees', 'churn_tree') %}

{{ sqlgain.predict(ref('prospects'), tree=tree, probabilities=true) }}
