name: macOS

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  test:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal
      - name: Install the GNU programs that the tests' scripts call
        run: |
          for formula in coreutils findutils gnu-sed grep; do
            brew install "$formula"
            echo "$(brew --prefix "$formula")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - name: Test
        # A socket's path holds 104 bytes, and the default TMPDIR takes half of them.
        run: TMPDIR=/private/tmp cargo +1.95.0 test --locked --no-fail-fast
