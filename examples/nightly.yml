# Copy this to .github/workflows/, and change `subject`. docs/reports.md explains it.
name: Path safety

on:
  schedule:
    - cron: "17 3 * * *"
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pathwarden:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      security-events: write
      # The upload needs this in a private repository.
      actions: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Fetch pathwarden
        uses: actions/checkout@v5
        with:
          # OWNER/NAME of a clone. Without it, this step would fetch your own repository again.
          repository: ${{ vars.PATHWARDEN_REPOSITORY || 'set/PATHWARDEN_REPOSITORY' }}
          ref: ${{ vars.PATHWARDEN_REF }}
          path: .pathwarden
          persist-credentials: false

      # Install your handler's own dependencies here.

      - name: Probe the handler
        uses: ./.pathwarden
        with:
          subject: --python app/memory.py:make
          baseline: pathwarden-baseline.json
          # A pull request gets the fixed probes. Each night gets a new seed, and a search.
          seed: ${{ github.event_name == 'pull_request' && '0' || github.run_id }}
          fuzz: ${{ github.event_name != 'pull_request' && '10m' || '' }}
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('pathwarden.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: pathwarden.sarif
          category: pathwarden
