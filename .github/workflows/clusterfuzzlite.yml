name: ClusterFuzzLite

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "43 13 * * *"
  workflow_dispatch:

# Corpora, builds and reports are kept as artifacts, which later runs read.
permissions:
  actions: read
  contents: read

jobs:
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    concurrency:
      group: clusterfuzzlite-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          github-token: ${{ github.token }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: rust
          github-token: ${{ github.token }}
          mode: code-change
          fuzz-seconds: 600

  # A pull request is blamed only for a failure that this build does not have.
  baseline:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          github-token: ${{ github.token }}
          upload-build: true

  daily:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      # One at a time, since batch runs and pruning both replace the corpus.
      max-parallel: 1
      matrix:
        include:
          - { mode: batch, sanitizer: address, seconds: 4800 }
          - { mode: prune, sanitizer: address, seconds: 600 }
          - { mode: coverage, sanitizer: coverage, seconds: 600 }
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          github-token: ${{ github.token }}
          sanitizer: ${{ matrix.sanitizer }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: rust
          github-token: ${{ github.token }}
          mode: ${{ matrix.mode }}
          sanitizer: ${{ matrix.sanitizer }}
          fuzz-seconds: ${{ matrix.seconds }}
