name: Benchmark report
description: >
  Tables, tests and plots for a result of multinst::benchmark_learners().
create_dir: false
