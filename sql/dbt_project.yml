name: sqlgain
version: "0.2.0"
config-version: 2
require-dbt-version: ">=1.10.5"

# queries/ holds statements that only Python runs.
macro-paths: [macros, dbt]
