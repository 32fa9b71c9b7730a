- id: skilldb-audit
  name: skilldb audit
  description: Check skills for broken frontmatter, weak triggers, overlap and bad links
  entry: skilldb audit
  args: [--root, .]
  language: rust
  files: '(?i)(^|/)(skill\.md|skilldb\.toml)$'
  pass_filenames: false
