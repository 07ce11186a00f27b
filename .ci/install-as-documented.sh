#!/usr/bin/env bash
# Installs the last commit with the guide's command, and has it pass dot.c in an empty folder.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

git clone --quiet "$checkout" "$folder/clone"
install=$(grep '^cargo install ' "$folder/clone/docs/guide.md")
# A release build would take several times as long, and show nothing more.
(cd "$folder/clone" && CARGO_INSTALL_ROOT=$folder/tool CARGO_TARGET_DIR=$folder/target sh -c "$install --debug")
# The installed tool has to do without the sources that it came from.
rm -rf "$folder/clone" "$folder/target"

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
