name: clickcast
description: Record a scenario or a tour, gate it against baselines, and report in the job summary and the pull request.

inputs:
  check:
    description: Scenarios to hold against the baselines beside them, as files, folders or globs, one to a line.
    default: ""
  scenario:
    description: The scenario to run. It wins over `url`.
    default: ""
  url:
    description: The page to tour, when there is no scenario.
    default: ""
  out:
    description: The reel. Each value has a pull request comment of its own.
    default: reel.gif
  vars:
    description: The scenario's variables, one KEY=VALUE to a line.
    default: ""
  baseline:
    description: An assertions baseline. Drift from it fails the job.
    default: ""
  baseline-sidecar:
    description: The sidecar of a good run, with its frames, to compare pictures with.
    default: ""
  diff-threshold:
    description: How far a colour channel may differ before a pixel counts as changed.
    default: ""
  diff-fail-above:
    description: The percentage of changed pixels that fails the job. Without it, changes are only reported.
    default: ""
  install:
    description: Install clickcast and a browser. With false, `clickcast` must be on the path.
    default: "true"
  clickcast-version:
    description: The version to install from npm. Without it, the source that this action came with is built.
    default: ""
  python-version:
    description: Has no effect.
    default: ""
  engine:
    description: The browser engine to install and to record with, chromium, firefox or webkit. With chromium, a scenario may name its own.
    default: chromium
  post-comment:
    description: Keep one comment on the pull request up to date.
    default: "true"
  publish-reel-image:
    description: Push the reel to the branch clickcast-media, where anyone who can read the repository can see it.
    default: "true"
  github-token:
    description: The token for the comment and the branch.
    default: ${{ github.token }}

outputs:
  check-passed:
    description: true, false, or empty if the gate did not run.
    value: ${{ steps.record.outputs.check-passed }}
  sidecar-path:
    description: The sidecar.
    value: ${{ steps.record.outputs.sidecar-path }}
  reel-path:
    description: The reel.
    value: ${{ steps.record.outputs.reel-path }}
  assertions-passed:
    description: true, false, or empty if the gate did not run.
    value: ${{ steps.record.outputs.assertions-passed }}
  diff-passed:
    description: true, false, or empty if the gate did not run.
    value: ${{ steps.record.outputs.diff-passed }}
  diff-summary-path:
    description: The summary.json of the diff.
    value: ${{ steps.record.outputs.diff-summary-path }}
  diff-worst-pct:
    description: The largest percentage of changed pixels in any step.
    value: ${{ steps.record.outputs.diff-worst-pct }}

# Inputs reach the scripts only through the environment, so no shell ever reads them.
runs:
  using: composite
  steps:
    - id: record
      shell: bash
      run: node "$GITHUB_ACTION_PATH/record.mjs"
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_VARS: ${{ inputs.vars }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE_SIDECAR: ${{ inputs.baseline-sidecar }}
        INPUT_DIFF_THRESHOLD: ${{ inputs.diff-threshold }}
        INPUT_DIFF_FAIL_ABOVE: ${{ inputs.diff-fail-above }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_CLICKCAST_VERSION: ${{ inputs.clickcast-version }}
        INPUT_ENGINE: ${{ inputs.engine }}
    - id: upload
      if: steps.record.outputs.artifact-path != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.record.outputs.artifact-name }}
        path: ${{ steps.record.outputs.artifact-path }}
        retention-days: 30
    - shell: bash
      run: node "$GITHUB_ACTION_PATH/report.mjs"
      env:
        RESULT_PATH: ${{ steps.record.outputs.result-path }}
        ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        INPUT_POST_COMMENT: ${{ inputs.post-comment }}
        INPUT_PUBLISH_REEL_IMAGE: ${{ inputs.publish-reel-image }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
