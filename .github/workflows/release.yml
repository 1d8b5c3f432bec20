name: Release

# A tag publishes. A run by hand builds and smoke-tests, and publishes nothing.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

concurrency: release

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: .ci/run

  build:
    name: Build ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # The manylinux images have glibc 2.28, as Node's own builds do. nasm gives the encoders their fast x64 code.
        include:
          - platform: linux-x64-gnu
            runner: ubuntu-latest
            container: quay.io/pypa/manylinux_2_28_x86_64
            tools: dnf install -y --enablerepo=powertools nasm
          - platform: linux-arm64-gnu
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - platform: linux-x64-musl
            runner: ubuntu-latest
            container: node:20-alpine
            tools: apk add bash build-base curl git nasm
          - platform: darwin-arm64
            runner: macos-15
          - platform: darwin-x64
            runner: macos-15-intel
            tools: brew install nasm
          - platform: win32-x64-msvc
            runner: windows-2022
            tools: |
              git config --global core.autocrlf false
              choco install nasm --yes --no-progress
              Add-Content $env:GITHUB_PATH "$env:ProgramFiles\NASM"
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      MACOSX_DEPLOYMENT_TARGET: '13.0'
    steps:
      - name: Install build tools
        if: matrix.tools
        run: ${{ matrix.tools }}
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        if: matrix.platform != 'linux-x64-musl'
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@stable
      - run: npm ci --ignore-scripts
      - run: npm run pack
      - uses: actions/upload-artifact@v5
        with:
          name: npm-${{ matrix.platform }}
          path: out/packages/clickcast-${{ matrix.platform }}-*.tgz
          if-no-files-found: error
      - name: Keep the two packages that all platforms share
        if: matrix.platform == 'linux-x64-gnu'
        uses: actions/upload-artifact@v5
        with:
          name: npm-shared
          path: |
            out/packages/*.tgz
            !out/packages/clickcast-linux-*
          if-no-files-found: error

  # The very tarballs that will be published, on a fresh machine of each kind.
  smoke:
    name: Smoke-test ${{ matrix.platform }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: linux-x64-gnu
            runner: ubuntu-latest
            container: node:20-bookworm
            tools: apt-get update && apt-get install -y chromium
            deb: true
          - platform: linux-arm64-gnu
            runner: ubuntu-24.04-arm
            container: node:20-bookworm
            tools: apt-get update && apt-get install -y chromium
            deb: true
          - platform: linux-x64-musl
            runner: ubuntu-latest
            container: node:20-alpine
            tools: apk add chromium
          - platform: darwin-arm64
            runner: macos-15
          - platform: darwin-x64
            runner: macos-15-intel
          - platform: win32-x64-msvc
            runner: windows-2022
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 20
    steps:
      - name: Install a browser
        if: matrix.tools
        run: ${{ matrix.tools }}
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        if: ${{ !matrix.container }}
        with:
          node-version: 20
      - uses: actions/download-artifact@v6
        with:
          pattern: npm-*
          merge-multiple: true
          path: out/packages
      # PowerShell would swallow a bare `--`.
      - run: npm run smoke '--' --platform ${{ matrix.platform }}
      - name: Build the Debian package
        if: matrix.deb
        run: npm ci --ignore-scripts && npm run deb
      - uses: actions/upload-artifact@v5
        if: matrix.deb
        with:
          name: deb-${{ matrix.platform }}
          path: out/packages/*.deb
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, smoke]
    runs-on: ubuntu-latest
    environment: release
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Trusted publishing needs the npm that comes with Node 24.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
          path: out/packages
      - name: Publish the platform packages, then clickcast, then clickcast-mcp
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          NPM_CONFIG_PROVENANCE: ${{ !github.event.repository.private }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            registry=$(npm config get registry)
            npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          fi
          node scripts/publish.mjs
      - name: Make the GitHub release, with the Debian packages and the Homebrew formula
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          npm run homebrew
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" out/packages/*
