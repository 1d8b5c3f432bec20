name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages.
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: .ci/run
      - name: Put clickcast on the path, and serve the example shop
        run: |
          npm link --ignore-scripts
          python3 -m http.server 8000 --bind 127.0.0.1 --directory examples/shop >/dev/null 2>&1 &
          curl --silent --fail --retry 10 --retry-connrefused --output /dev/null http://127.0.0.1:8000/
      - uses: ./.github/actions/clickcast
        with:
          scenario: examples/shop.yml
          vars: base_url=http://127.0.0.1:8000
          out: out/shop.gif
          install: false
          publish-reel-image: false

  targets:
    name: Lint the Rust for the other systems
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: clippy
          targets: x86_64-pc-windows-msvc,aarch64-apple-darwin,aarch64-unknown-linux-gnu
      - run: npm ci --ignore-scripts
      - run: npm run check -- targets

  # As an ordinary user, in the Chrome that each system comes with. A test that needs another program is skipped by name.
  systems:
    name: Test on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: linux-x64-gnu
            runner: ubuntu-24.04
          - platform: darwin-arm64
            runner: macos-15
          - platform: win32-x64-msvc
            runner: windows-2022
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@stable
      - run: npm run setup
      - run: npm run pack -- --no-build
      - run: npm run smoke -- --platform ${{ matrix.platform }}
      - run: env -u CI npm test -- --built
