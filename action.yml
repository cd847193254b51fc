name: Grade PyTorch coursework
description: Grade an assignment in a sandbox, or hand it in to a class server.

inputs:
  assignment:
    description: The assignment's id. By default, the name of `path` says which it is.
    default: ""
  path:
    description: The work, or the folder that holds the assignment's folder.
    default: .
  course:
    description: The course's folder. By default, the repository if it is a course, else the bundled one.
    default: ""
  language:
    description: The language of the feedback, en or zh.
    default: en
  fail-on-lost-points:
    description: Whether the step fails when automatic points are lost.
    default: "true"
  server:
    description: The address of a class server. The work is then handed in, and not run here.
    default: ""
  token:
    description: The student's token for `server`. Pass it from a secret.
    default: ""
  late:
    description: Whether to hand in even if that replaces earlier work at a late penalty.
    default: "false"
  artifact:
    description: The name of the uploaded report. By default, report- and the assignment's id.
    default: ""
  python-version:
    description: The Python that runs the grader and the work.
    default: "3.12"

outputs:
  status:
    description: pass, fail or error. After an error there is no score.
    value: ${{ steps.grade.outputs.status }}
  score:
    description: The points earned.
    value: ${{ steps.grade.outputs.score }}
  max-score:
    description: All of the assignment's points.
    value: ${{ steps.grade.outputs.max-score }}
  hidden:
    description: The points whose checks were not run or not shown.
    value: ${{ steps.grade.outputs.hidden }}
  pending:
    description: The points that await a person's review.
    value: ${{ steps.grade.outputs.pending }}
  report:
    description: The path of report.html. result.json lies beside it.
    value: ${{ steps.grade.outputs.report }}
  result:
    description: The base64 JSON that GitHub Classroom's grading reporter reads.
    value: ${{ steps.grade.outputs.result }}

# Every Python starts with -I and outside the checkout, so that it imports no student file.
# In a `container:` job, that of setup-python finds its own library only by LD_LIBRARY_PATH.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: plan
      name: Name the cache
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${BASE_PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$BASE_PYTHON" -I "$GITHUB_ACTION_PATH/grader/platforms/install.py" \
          "$RUNNER_TEMP/grade-environment" --plan >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.plan.outputs.home }}
        key: ${{ steps.plan.outputs.key }}

    - name: Install the grader
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        ENVIRONMENT: ${{ steps.plan.outputs.home }}
      run: |
        export LD_LIBRARY_PATH="${BASE_PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$BASE_PYTHON" -I "$GITHUB_ACTION_PATH/grader/platforms/install.py" "$ENVIRONMENT"

    # Saved now, because a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.plan.outputs.home }}
        key: ${{ steps.plan.outputs.key }}

    - id: grade
      name: Grade
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        ENVIRONMENT: ${{ steps.plan.outputs.home }}
        ACTION_ASSIGNMENT: ${{ inputs.assignment }}
        ACTION_PATH: ${{ inputs.path }}
        ACTION_COURSE: ${{ inputs.course }}
        ACTION_LANGUAGE: ${{ inputs.language }}
        ACTION_FAIL_ON_LOST_POINTS: ${{ inputs.fail-on-lost-points }}
        ACTION_SERVER: ${{ inputs.server }}
        ACTION_LATE: ${{ inputs.late }}
        ACTION_TOKEN: ${{ inputs.token }}
      run: |
        export LD_LIBRARY_PATH="${BASE_PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$ENVIRONMENT/venv/bin/python" -I -X utf8 -m grader.platforms.action

    - if: ${{ !cancelled() && steps.grade.outputs.report != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact || format('report-{0}', steps.grade.outputs.assignment) }}
        path: ${{ steps.grade.outputs.report }}
        overwrite: true
