name: Real hosts

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "22"
      - name: Install what Qt needs, and allow a namespace with no network
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y < packaging/debian-packages.txt
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make hosts NEWEST=1
