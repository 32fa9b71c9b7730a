# Both hooks always run. A `files` pattern never matches a deleted file, and deleting a skill is what breaks links.
- id: skilldb-audit
  name: skilldb audit
  description: Check skills for broken frontmatter, weak triggers, overlap and bad links
  entry: skilldb audit
  args: [--root, .]
  language: rust
  always_run: true
  pass_filenames: false

- id: skilldb-audit-system
  name: skilldb audit
  description: The same check, by the skilldb that is already installed
  entry: skilldb audit
  args: [--root, .]
  language: system
  always_run: true
  pass_filenames: false
