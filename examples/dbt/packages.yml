# Your own project installs the package with `git:` and `subdirectory: sql`; see docs/dbt.md.
packages:
  - local: ../../sql
