# A GitHub Actions workflow for a runner with no GPU. Copy it to .github/workflows and check.sh to
# ci, and set the repository variable DEVICERTL_URL to the address that you cloned devicertl from.
name: offload
on: [push, pull_request]

jobs:
  simulate:
    runs-on: ubuntu-latest
    container: rust:1.95.0-bookworm
    strategy:
      matrix:
        arch: [gfx90a, sm_90]
    env:
      ARCH: ${{ matrix.arch }}
      DEVICERTL_URL: ${{ vars.DEVICERTL_URL }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$DEVICERTL_URL"
      - run: devicertl setup
      - run: sh ci/check.sh src/main.c "ci/footprint-$ARCH.json"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: footprint-${{ matrix.arch }}
          path: build/footprint.json
