name: site

on:
  push:
    branches: [main, master]
    paths: ["agents/**", "network.toml*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: site

jobs:
  build:
    # A site is public even where its repository is not, so a private network must ask for one.
    if: ${{ !github.event.repository.private || vars.PUBLISH_SITE == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install lessonnet
        run: |
          source=$(python -I -c 'import sys, tomllib; print(tomllib.loads(sys.stdin.buffer.read().decode("utf-8-sig")).get("install_from", ""))' < network.toml)
          python -I -m pip install --quiet -- "${source:?set install_from in network.toml}"
      - name: Build the site
        run: lessonnet site --output "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
