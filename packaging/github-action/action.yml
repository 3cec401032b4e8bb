name: Memdesk
description: Say what a pull request does to agent memory, and fail on the faults that it adds.

inputs:
  path:
    description: A project, for all of its stores, or the folder of one store.
    default: .
  base:
    description: The branch or commit to compare with. By default, the pull request's target.
    default: ""
  fail-on:
    description: The mildest new finding that fails the step, `error` or `warning`.
    default: error

outputs:
  report:
    description: The path of the Markdown report, which fits in a comment.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install Memdesk
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Without -I, Python would import a venv.py or pip.py of the pull request.
      run: |
        source="$GITHUB_ACTION_PATH/../.."
        "$PYTHON" -I -m venv "$RUNNER_TEMP/memdesk"
        "$RUNNER_TEMP/memdesk/bin/python" -I -m pip install --quiet \
          --constraint "$source/packaging/constraints.txt" "$source"

    - id: check
      name: Compare with the base
      shell: bash
      # Inputs reach the shell only as variables, so none can become a command.
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        base="${BASE:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}"
        if [ -z "$base" ]; then
          echo "::error::This is not a pull request, so Memdesk needs the input 'base'."
          exit 2
        fi
        memdesk="$RUNNER_TEMP/memdesk/bin/memdesk"
        report="$(mktemp "$RUNNER_TEMP/memdesk-report.XXXXXX")"

        # A file's name in the log must not be taken for a command to the runner.
        token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT

        # When part of a store is unassessed, diff still reports the rest, and check then fails.
        "$memdesk" diff --base="$base" --format=markdown -- "$FOLDER" >"$report" || [ -s "$report" ] || exit 2
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        echo "report=$report" >>"$GITHUB_OUTPUT"
        "$memdesk" check --base="$base" --fail-on="$FAIL_ON" -- "$FOLDER" 2>&1
