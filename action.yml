name: pathwarden check
description: Tests whether a path can get out of its root in a server, a library call, an unpacker or a memory handler. Linux only.

inputs:
  subject:
    description: The words that name the subject, such as `--python app/memory.py:make`. Quotes group words, and nothing is expanded.
    required: true
  flags:
    description: Further flags of `pathwarden check`, such as `--requires path --fail-on-skip`.
    default: ""
  baseline:
    description: A JSON report whose findings are accepted.
    default: ""
  seed:
    description: The same seed gives the same probes. By default each run has its own, and keeps it when it is run again.
    default: ${{ github.run_id }}
  fuzz:
    description: How long to go on with generated probes, such as `10m`.
    default: ""
  format:
    description: One of sarif, json, junit, html and text.
    default: sarif
  output:
    description: Where the report is written.
    default: pathwarden.sarif

runs:
  using: composite
  steps:
    # Cargo and rustup look for a workspace and a rust-toolchain.toml in the directories above them.
    # So the build runs in a copy, away from the user's.
    - name: Build pathwarden
      shell: bash
      run: |
        if [ ! -x "$RUNNER_TEMP/pathwarden/bin/pathwarden" ]; then
          cp -rT "$GITHUB_ACTION_PATH" "$RUNNER_TEMP/pathwarden-source"
          cd "$RUNNER_TEMP/pathwarden-source"
          cargo install --locked --path . --root "$RUNNER_TEMP/pathwarden"
        fi
    - name: Probe the subject
      shell: bash
      env:
        INPUT_SUBJECT: ${{ inputs.subject }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_FUZZ: ${{ inputs.fuzz }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" "$RUNNER_TEMP/pathwarden/bin/pathwarden"
