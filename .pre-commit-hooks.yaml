- id: memdesk-check
  name: memdesk check
  description: Check agent memory. Give the stores' folders in `args`.
  entry: memdesk check
  language: python
  pass_filenames: false
  always_run: true
