---
# Save this as .github/workflows/skills.yml. Set the repository's variables
# SKILLTRAIL_URL and SKILLTRAIL_COMMIT to skilltrail's git URL and a commit.
name: skills
"on": pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install skilltrail
        env:
          URL: ${{ vars.SKILLTRAIL_URL }}
          COMMIT: ${{ vars.SKILLTRAIL_COMMIT }}
        working-directory: ${{ runner.temp }}
        run: |
          git clone --quiet "$URL" skilltrail
          git -C skilltrail checkout --quiet "$COMMIT"
          make -C skilltrail deb
          sudo apt-get install --yes ./skilltrail/build/skilltrail_*.deb
      - name: Check the change
        run: |
          base=origin/$GITHUB_BASE_REF
          skilltrail check --base "$base" --sarif >"$RUNNER_TEMP/log.sarif" ||
            skilltrail check --base "$base"
      - name: Show the findings in the pull request
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/log.sarif
