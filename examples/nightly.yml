# For a repository of skills, as .github/workflows/skills.yml. It expects the skills in skills/, labelled requests for
# `skilldb eval` in tests/, a baseline from `skilldb audit --root skills --db skills.db --write-baseline accepted.json`,
# and a repository variable, SKILLDB_GIT, with the address of skilldb's own repository.
name: Skills

on:
  schedule:
    - cron: "15 3 * * *"
  pull_request:
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

concurrency: skills-${{ github.ref }}

jobs:
  index:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: tool
        uses: actions/cache@v5
        with:
          path: ~/.cargo/bin/skilldb
          key: skilldb-0.2
      - if: steps.tool.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$SOURCE"
        env:
          SOURCE: ${{ vars.SKILLDB_GIT }}

      # The last night's file supplies the model and the vectors of unchanged text.
      - uses: actions/cache/restore@v5
        with:
          path: skills.db
          key: index-${{ github.run_id }}
          restore-keys: index-
      - name: Index
        run: |
          if [ -f skills.db ]; then cp skills.db previous.db; fi
          skilldb index skills
          skilldb verify
      - if: github.event_name != 'pull_request'
        uses: actions/cache/save@v5
        with:
          path: skills.db
          key: index-${{ github.run_id }}
      - uses: actions/upload-artifact@v7
        with:
          name: skills.db
          path: skills.db

      - name: Post what changed
        if: hashFiles('previous.db') != ''
        run: skilldb diff previous.db skills.db --queries tests --format markdown | tee diff.md >> "$GITHUB_STEP_SUMMARY"
        shell: bash
      # A fork's pull request gets a token that cannot comment.
      - if: hashFiles('diff.md') != '' && github.event.pull_request.head.repo.full_name == github.repository
        run: gh pr comment "$NUMBER" --body-file diff.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
      - name: Audit
        run: skilldb audit --root skills --db skills.db --baseline accepted.json --fail-on warning --format github
      - name: Fail if a request now goes to a worse skill
        if: ${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('previous.db') != '' }}
        run: skilldb diff previous.db skills.db --queries tests --fail-on regression
