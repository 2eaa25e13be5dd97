name: git-commit-analyzer
version: 1.0.0
entry: main.py
use_when:
  - Writing a weekly report or release notes from git history
  - Finding which modules and authors were busiest in a period
not_for:
  - Reviewing a diff, or changing a repository
permissions:
  read: [.]
  exec: [git]
parameters:
  type: object
  required: [since]
  properties:
    since: {type: string, format: date, description: The first day., examples: ["2027-01-01"]}
    until: {type: string, format: date, description: The last day. Today when left out., examples: ["2027-01-07"]}
    repository: {type: string, description: A folder of the repository., default: ".", examples: [services/api]}
    author:
      type: string
      description: Only authors whose name or address holds this text, in any letter case.
      examples: [example.org]
    depth: {type: integer, minimum: 1, maximum: 8, default: 1, description: Folder levels that name a module., examples: [2]}
    subjects: {type: integer, minimum: 0, maximum: 200, default: 10, description: Subjects for each module., examples: [3]}
  additionalProperties: false
returns:
  type: object
  properties:
    error: {type: string}
    since: {type: string}
    until: {type: string}
    shallow: {type: boolean}
    totals: &tally
      type: object
      properties:
        name: {type: string}
        commits: {type: integer}
        files: {type: integer}
        added: {type: integer}
        removed: {type: integer}
        authors: {type: array, items: {type: string}}
        recent:
          type: array
          items:
            type: object
            properties:
              commit: {type: string}
              date: {type: string}
              author: {type: string}
              subject: {type: string}
    authors: {type: array, items: *tally}
    modules: {type: array, items: *tally}
