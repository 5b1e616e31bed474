# Written by `growmos integrate`. Delete this line to keep your own edits.
name: growmos

on:
  pull_request:
  merge_group:
  push:

permissions:
  contents: read

# A new push to a pull request ends the older run, whose comment would be out of date.
concurrency:
  group: growmos-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  graph:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        working-directory: __FOLDER__
    env:
      QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      BEFORE_PUSH: ${{ github.event.before }}
      DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    outputs:
      review: ${{ steps.summary.outputs.review }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install growmos
        env:
          SOURCE: __SOURCE__
        run: python -m pip install "$SOURCE"
      - uses: actions/cache@v5
        with:
          path: __CACHE__
          key: growmos-${{ github.sha }}
          restore-keys: growmos-
      - name: Choose the base
        run: |
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            base="HEAD^1"  # The checkout is a merge into the target branch's tip.
          elif [ "$GITHUB_EVENT_NAME" = merge_group ]; then
            base="$QUEUE_BASE"
          elif [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ]; then
            base="$BEFORE_PUSH"
          else
            base="refs/remotes/origin/$DEFAULT_BRANCH"
          fi
          # A first push has no earlier commit, and a forced push may have dropped it.
          base=$(git merge-base "$base" HEAD || git rev-parse --verify --quiet HEAD^ || git rev-parse HEAD)
          echo "BASE=$base" >> "$GITHUB_ENV"
      - name: Verify the log
        run: growmos verify --base "$BASE"
      # For a private handbook, give git a token that can read it: see docs/scopes.md in growmos.
      - name: Fetch the handbooks
        if: ${{ !cancelled() }}
        run: growmos repos fetch --rules
      - name: Review the change
        if: ${{ !cancelled() }}
        run: growmos review "$BASE" --format github --fail-on broken
      - name: Summarise the review
        id: summary
        if: ${{ !cancelled() }}
        run: |
          report="$RUNNER_TEMP/growmos-review.md"
          growmos review "$BASE" --format markdown --fail-on broken > "$report" || test -s "$report"
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
          # A comment holds 65,536 characters. In base64, no text can pose as another output.
          fit='(size += length + 1) > 60000 { print "\nThe job summary has the rest."; exit } { print }'
          echo "review=$(LC_ALL=C awk "$fit" "$report" | base64 | tr -d '\n')" >> "$GITHUB_OUTPUT"
      - name: Check the graph's health
        if: ${{ !cancelled() }}
        run: growmos doctor
      - name: Score the extractions
        if: ${{ !cancelled() }}
        run: growmos eval

  # Set the repository variable GROWMOS_COMMENT to true, and this keeps the review in one comment.
  # It alone may write, and runs none of the pull request's code. A fork's token cannot write, so forks skip it.
  comment:
    needs: graph
    if: >-
      !cancelled() && vars.GROWMOS_COMMENT == 'true' && needs.graph.outputs.review != ''
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Keep the comment up to date
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REVIEW: ${{ needs.graph.outputs.review }}
        run: |
          body="$RUNNER_TEMP/growmos-comment.md"
          { echo "<!-- growmos review -->"; echo "$REVIEW" | base64 --decode; } > "$body"
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- growmos review -->"))) | .id'
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours")
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%[!0-9]*}" --field "body=@$body"
          elif [ "$(grep -c . "$body")" -gt 3 ]; then  # More than the marker, the heading and the count.
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
          fi
