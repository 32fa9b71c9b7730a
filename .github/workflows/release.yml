name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs the glibc that it was built with, so Linux builds in an older system than the runner's.
          - { os: ubuntu-24.04, container: "buildpack-deps:22.04", name: linux-x86_64 }
          - { os: ubuntu-24.04-arm, container: "buildpack-deps:22.04", name: linux-aarch64 }
          - { os: macos-latest, name: macos-aarch64 }
          - { os: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      ARCHIVE: skilldb-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v6
      - name: Install rustup in the container
        if: matrix.container
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup update stable && rustup default stable
      - run: cargo install --locked --path . --root "$ARCHIVE" --no-track
      - name: Index and query with the binary
        run: |
          "$ARCHIVE/bin/skilldb" index examples/skills
          "$ARCHIVE/bin/skilldb" eval examples/paraphrases.jsonl --min-hit-at-1 0.7
      - name: Pack it with its manual
        run: |
          "$ARCHIVE/bin/skilldb" man -o "$ARCHIVE/share/man/man1"
          cp -r README.md LICENSE-* docs "$ARCHIVE"
          tar czf "$ARCHIVE.tar.gz" "$ARCHIVE"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}.tar.gz

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      # Linux builds in a manylinux container, where pyproject.toml has Rust installed.
      - if: runner.os != 'Linux'
        run: rustup update stable && rustup default stable
      - name: Build and test the wheel
        run: pipx run cibuildwheel --output-dir dist
      - name: Build the sdist
        if: matrix.os == 'ubuntu-24.04'
        run: pipx run build --sdist --outdir dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*

  publish:
    needs: [build, wheels]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz *.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
