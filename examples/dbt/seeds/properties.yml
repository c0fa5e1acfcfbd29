seeds:
  - name: customers
    description: Made-up subscribers, and whether they left.
    data_tests:
      - sqlgain.no_leak:
          arguments: { target: status }
    columns:
      - name: contract
        data_tests:
          - sqlgain.gain_at_least:
              arguments: { target: status, floor: 0.02 }
      - name: region
        data_tests:
          - sqlgain.entropy_between:
              arguments: { min_value: 1.5, max_value: 2 }

  - name: prospects
    description: Made-up subscribers to score.
    data_tests:
      - sqlgain.no_drift:
          arguments: { baseline: ref('customers') }
          config: { where: "months > 0" }
