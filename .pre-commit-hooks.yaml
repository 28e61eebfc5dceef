- id: lessonnet-validate
  name: lessonnet validate
  description: Check a lessonnet network or workspace.
  entry: lessonnet validate
  language: python
  pass_filenames: false
  files: (?i)\.(md|json|jsonl|sig|toml)$|^agents/
  types_or: [file, symlink]
  types: []
