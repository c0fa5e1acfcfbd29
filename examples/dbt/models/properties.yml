models:
  - name: churn_tree
    config:
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"

  - name: scored_prospects
    columns:
      - name: prediction
        data_tests:
          - not_null
          - sqlgain.entropy_between:
              arguments: { min_value: 0.1 }
              config: { where: "contract = 'monthly'" }

sources:
  - name: trees
    schema: "{{ target.schema }}"
    tables:
      - name: churn_tree
