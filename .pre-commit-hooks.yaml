- id: memdesk-check
  name: memdesk check
  description: Check this repository's agent memory, or the folders that `args` names.
  entry: memdesk check --project .
  language: python
  pass_filenames: false
  always_run: true
