macros:
  - name: rank
    description: >
      A whole model with one row per column of `source`, from the one that tells most about
      `target` to the least.
    arguments:
      - &source
        name: source
        type: relation
        description: "A ref() or source(): a table or a view."
      - &target
        name: target
        type: string
        description: "The column to explain. Rows with no target are skipped."
      - &columns
        name: columns
        type: list[string]
        description: "The columns to score. Default: all but the target."
      - &exclude
        name: exclude
        type: list[string]
        description: "Columns to leave out."
      - &nominal
        name: nominal
        type: list[string]
        description: "Columns whose values are labels, even if they are numbers or dates."
      - &numeric
        name: numeric
        type: list[string]
        description: "Columns to read as numbers, even if they are text, booleans or flags."
      - &where
        name: where
        type: string
        description: "A SQL condition that chooses the rows."
      - &weight
        name: weight
        type: string
        description: "A column that says how much each row matters. A row is still one piece of evidence."
      - &base
        name: base
        type: float
        description: "The base of the logarithm. Default: 2, for bits."
      - &bins
        name: bins
        type: integer
        description: "Bins per numeric column in a large table; 0 is exact at any size. Default: 256."
      - &target_bins
        name: target_bins
        type: integer
        description: "Cut a numeric target into this many classes of similar weight."
      - name: order
        type: string
        description: "The score that sets the rank. Default: adjusted_gain."
      - &by
        name: by
        type: string
        description: "A column. Each of its values gets a ranking of its own."
      - &frequency
        name: frequency
        type: string
        description: "A column that says how many cases each row stands for, as after GROUP BY."
      - &unit
        name: unit
        type: string
        description: "The column that names what the rows are about, if each has several rows."
      - &cuts
        name: cuts
        type: string
        description: "How numbers are cut: auto (default), or mdl for Weka's cuts alone."

  - name: entropy
    description: >
      A whole model with one row: the `entropy` of the column `target`.
    arguments:
      - *source
      - *target
      - *nominal
      - *where
      - *weight
      - *base
      - *target_bins
      - *frequency

  - name: predict
    description: >
      A whole model: the rows of `source`, with the `prediction`, `confidence` and `node_id` that
      `tree` gives them.
    arguments:
      - *source
      - &tree
        name: tree
        type: relation
        description: "A ref() or source() for a tree table that sqlgain grew."
      - *where
      - name: probabilities
        type: bool
        description: "Add a probability_CLASS column for each class. Default: false."
      - name: prefix
        type: string
        description: "Text to put before the names of the added columns."
      - &positive
        name: positive
        type: string
        description: "The class of interest. Default: the tree's own."
      - &threshold
        name: threshold
        type: float
        description: "Predict `positive` when its probability is at least this."
      - &allow_unseen
        name: allow_unseen
        type: bool
        description: "Score the rows even if the tree has no branch for most. Default: false."

  - name: evaluate
    description: >
      A whole model with one row: how well `tree` predicts the rows of `source`.
    arguments:
      - *source
      - *tree
      - *where
      - *weight
      - *frequency
      - *base
      - *positive
      - *threshold
      - *allow_unseen

  - name: breakdown
    description: >
      A whole model with one row per value or interval of each column of `source`, and the rate or
      mean of `target` in it.
    arguments:
      - *source
      - *target
      - *columns
      - *exclude
      - *nominal
      - *numeric
      - *where
      - *weight
      - *frequency
      - *unit
      - *bins
      - *cuts
      - name: positive
        type: string
        description: "The class whose rate is shown. Default: the rarer of two."
      - name: max_bins
        type: integer
        description: "The most bins per column, beside missing. Default: 8."
      - name: monotonic
        type: bool
        description: "Keep each number's rates in order. Default: false."

  - name: drift
    description: >
      A whole model with one row per column of `source`, and how far it shifted between two periods.
    arguments:
      - *source
      - &before
        name: before
        type: string
        description: "The SQL condition that chooses the earlier rows."
      - &after
        name: after
        type: string
        description: "The SQL condition that chooses the later rows."
      - &baseline
        name: baseline
        type: relation
        description: "A ref() or source() with the earlier rows, in place of `before` and `after`."
      - *columns
      - *exclude
      - *nominal
      - *numeric
      - *where
      - *weight
      - *frequency
      - *unit
      - *base
      - *bins
      - *cuts

  - name: test_no_leak
    description: >
      Fails for each column that gives `target` away: one that the ranking notes as a
      `possible leak`.
    arguments:
      - &model
        name: model
        type: relation
        description: "The tested model, seed or source. dbt supplies it."
      - *target
      - &column_name
        name: column_name
        type: string
        description: "The tested column. dbt supplies it for a test that is listed under a column."
      - *columns
      - *exclude
      - *nominal
      - *numeric
      - *weight
      - *bins
      - *target_bins
      - *by
      - *frequency
      - *unit
      - *cuts

  - name: test_gain_at_least
    description: >
      Fails when the column's adjusted gain about `target` is below `floor`.
    arguments:
      - *model
      - *column_name
      - *target
      - name: floor
        type: float
        description: "The lowest score that passes."
      - name: score
        type: string
        description: "The score to compare, such as gain or gain_ratio. Default: adjusted_gain."
      - *nominal
      - *numeric
      - *weight
      - *base
      - *bins
      - *target_bins
      - *by
      - *frequency
      - *unit
      - *cuts

  - name: test_entropy_between
    description: >
      Fails when the column's entropy is outside the range. NULL counts as one more value.
    arguments:
      - *model
      - *column_name
      - name: min_value
        type: float
        description: "The lowest entropy that passes."
      - name: max_value
        type: float
        description: "The highest entropy that passes."
      - *weight
      - *base
      - *frequency

  - name: test_no_drift
    description: >
      Fails for each column that has shifted by more than chance, with a PSI above `max_psi`.
    arguments:
      - *model
      - *column_name
      - *before
      - *after
      - *baseline
      - name: max_psi
        type: float
        description: "The highest population stability index that passes. Default: 0.25."
      - *columns
      - *exclude
      - *nominal
      - *numeric
      - *weight
      - *frequency
      - *unit
      - *bins
      - *cuts

  - name: test_auc_at_least
    description: >
      Fails when the AUC of `tree` on the tested rows is below `floor`, or they have only one class.
    arguments:
      - *model
      - *tree
      - name: floor
        type: float
        description: "The lowest AUC that passes, from 0 to 1."
      - *positive
      - *weight
      - *frequency
      - *allow_unseen
