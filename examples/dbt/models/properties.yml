models:
  - name: churn_tree
    config: &python_model
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"

  - name: churn_segments
    config: *python_model

  - name: churn_by_tenure
    config: *python_model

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
