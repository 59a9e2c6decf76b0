# To accept a destructive change, add the line that `sublet plan` prints: `- <id>`.
# A line counts only in the pull request that adds it. Old lines can stay as a record.
