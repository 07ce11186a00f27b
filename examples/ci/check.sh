#!/bin/sh
# Usage: check.sh SOURCE BASELINE
# Builds the runtime and SOURCE, runs the program on a simulated GPU, and fails if it is wrong or
# if a kernel needs more than it did in BASELINE. To accept the new figures, commit
# build/footprint.json as the baseline.
set -eu
source=$1
baseline=$2
arch=${ARCH:-gfx90a}

devicertl build-devicertl --out-dir build/runtime
devicertl cc --runtime build/runtime -- -O2 --offload-arch="$arch" "$source" -lm -o build/program
devicertl run --arch "$arch" --check-races build/program
devicertl report build/program --format json -o build/footprint.json
devicertl compare "$baseline" build/footprint.json --threshold 5%
