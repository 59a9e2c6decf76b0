# This runs a pull request's code, so its token can only read. sublet-comment.yml posts the plan.
name: sublet

on:
  pull_request:
  # Two pull requests that each fit can oversell a pool together.
  merge_group:

permissions:
  contents: read

concurrency:
  group: sublet-${{ github.ref }}
  cancel-in-progress: true

jobs:
  sublet:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
        working-directory: "."
    env:
      # A pull request is checked out merged, with its base as the first parent.
      BASE: ${{ github.event.merge_group.base_sha || 'HEAD^' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        id: install
        run: pip install --quiet -r requirements.txt
      - name: Check
        run: sublet check --format github --base "$BASE"
      - name: Compare compiled/
        run: sublet compile --check
      - name: Validate
        run: sublet validate --format github
      - name: Plan
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          status=0
          sublet plan --base "$BASE" --format markdown > "$RUNNER_TEMP/plan.md" || status=$?
          if [ ! -s "$RUNNER_TEMP/plan.md" ]; then
            echo 'There is no plan until the errors in the sublet check are corrected.' > "$RUNNER_TEMP/plan.md"
          fi
          tee -a "$GITHUB_STEP_SUMMARY" < "$RUNNER_TEMP/plan.md"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        with:
          name: plan
          path: ${{ runner.temp }}/plan.md
          retention-days: 1
