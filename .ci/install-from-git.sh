#!/usr/bin/env bash
# Installs the last commit as a user would, and has it pass dot.c in an empty folder.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# A release build would take several times as long, and show nothing more. The target folder is
# new because cargo would take the crates of another commit in it for fresh.
cargo install --locked --debug --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" \
  --root "$folder/tool" --target-dir "$folder/target"

mkdir "$folder/empty"
cd "$folder/empty"
cp "$checkout"/examples/kernels/{dot.c,check.h} .
PATH=$folder/tool/bin:$PATH
devicertl build-devicertl
for arch in gfx90a sm_90; do
  devicertl run --arch "$arch" dot.c | grep -x PASS
  devicertl cc -- -O2 --offload-arch="$arch" dot.c -lm -o dot
  devicertl report dot
done
