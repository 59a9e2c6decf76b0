# Keeps one plan comment up to date. It runs from the default branch, checks nothing out,
# and treats the plan as text, so no code from a pull request meets its token.
name: sublet-comment

on:
  workflow_run:
    workflows: [sublet]
    types: [completed]

permissions: {}

concurrency:
  group: sublet-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: ${{ github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: actions/github-script@v7
        with:
          script: |
            const marker = '<!-- sublet-plan -->';
            const plan = require('fs').readFileSync(`${process.env.RUNNER_TEMP}/plan/plan.md`, 'utf8');
            const body = (plan.startsWith(marker) ? plan : `${marker}\n${plan}`).slice(0, 65000);
            // The pull request is found by its commit: a number from the artifact could be forged.
            const open = await github.paginate(github.rest.pulls.list, {...context.repo, state: 'open'});
            for (const {number} of open.filter(pull => pull.head.sha === context.payload.workflow_run.head_sha)) {
              const issue = {...context.repo, issue_number: number};
              const comments = await github.paginate(github.rest.issues.listComments, issue);
              const ours = comments.find(each => each.user.login === 'github-actions[bot]' && each.body.startsWith(marker));
              await (ours
                ? github.rest.issues.updateComment({...context.repo, comment_id: ours.id, body})
                : github.rest.issues.createComment({...issue, body}));
            }
