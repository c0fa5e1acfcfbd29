"""Real database servers for tests and benchmarks. Each listens on 127.0.0.1 only."""
