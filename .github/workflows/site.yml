# Publishes the course on GitHub Pages. First set Settings > Pages > Source to "GitHub Actions".
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      # docs/whole-class.md says how to renew constraints.txt, which is for the Python above.
      - run: python -m pip install -c constraints.txt pip
      - run: python -m pip install -c constraints.txt --build-constraint constraints.txt ".[site]" playwright psutil
      - run: curvelab site curvelab-site
      - run: python -m tests.check_site curvelab-site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: curvelab-site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
