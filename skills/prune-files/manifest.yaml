name: prune-files
version: 1.0.0
entry: main.py
effects: destructive
use_when:
  - Clearing out old logs, backups or exports
not_for:
  - Deleting folders, or particular files by name
permissions:
  read: [.]
  write: [.]
parameters:
  type: object
  required: [folder, pattern, older_than_days]
  properties:
    folder: {type: string, minLength: 1, description: The folder to prune., examples: [logs]}
    pattern: {type: string, minLength: 1, description: A shell pattern for file names., examples: ["*.log"]}
    older_than_days: {type: number, minimum: 0, description: Younger files stay., examples: [30]}
    keep_newest:
      type: integer
      minimum: 0
      default: 1
      description: This many of the newest matching files stay, whatever their age.
      examples: [7]
    dry_run: {type: boolean, description: Only list what would be deleted., examples: [true]}
    confirmed: {type: boolean, description: Set by swpm when the user confirms., examples: [true]}
  additionalProperties: false
returns:
  type: object
  required: [status]
  properties:
    status: {type: string, enum: [deleted, dry_run, needs_confirmation, error]}
    error: {type: string}
    count: {type: integer}
    bytes: {type: integer}
    kept: {type: integer}
    files: {type: array, items: {type: string}, description: The oldest 100.}
