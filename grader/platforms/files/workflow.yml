name: Grade $ID

on:
  push:
    branches: ["**"]
    paths: ["$ID/**"]
  workflow_dispatch:
    inputs:
      server:
        description: To hand in, the address of the class server. It uses the secret GRADE_TOKEN.
        required: false
      late:
        description: Hand in even if that replaces earlier work at a late penalty.
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.grader
        with:
          assignment: "$ID"
          language: $LANGUAGE
          server: ${{ inputs.server }}
          late: ${{ inputs.late || false }}
          token: ${{ inputs.server && secrets.GRADE_TOKEN || '' }}
