name: Released programs

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  released:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/scoreboard | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
      # The scoreboard has run the published pairs among these.
      - run: .ci/run install
      - run: scripts/with-postgres cargo test --features postgres --test main -- --ignored ::nightly --skip ::cve_ --skip ::ghsa_
      - run: PATHWARDEN_BIN=target/debug/pathwarden scripts/test-clients --all-families
