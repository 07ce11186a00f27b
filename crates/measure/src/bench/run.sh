#!/bin/sh
# Runs the benchmark programs that fit this machine's GPU, and prints one tab-separated row for each.
#
#   sh run.sh [SIZE [LAUNCHES]] > results.tsv
#
# The exit status is 1 if a program other than the baseline's fails, and 2 if none could run.
set -eu
size=${1:-16777216}
launches=${2:-21}
cd "$(dirname "$0")"

if [ -f packed.tar.xz ]; then
    unpacked=$(mktemp -d "$PWD/unpacked.XXXXXX")
    trap 'rm -rf "$unpacked"' EXIT
    tar -xJf packed.tar.xz -C "$unpacked"
    cd "$unpacked"
fi

# The bundle's libraries are for the programs alone, not for the tools that this script uses.
launch() {
    timeout 120 env OMP_TARGET_OFFLOAD=MANDATORY \
        LD_LIBRARY_PATH="lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@" 2>&1
}

status=2
printf 'kernel\tarch\tvariant\tresult\tmicroseconds\tGB/s\n'
for folder in programs/*; do
    arch=${folder##*/}
    if ! output=$(launch "$folder/probe"); then
        printf 'skipping %s, which does not run here: %s\n' "$arch" "$output" | head -n 3 >&2
        continue
    fi
    [ $status = 2 ] && status=0
    for program in "$folder"/*/*; do
        variant=$(basename "$(dirname "$program")")
        if output=$(launch "$program" "$size" "$launches") &&
            timing=$(printf '%s\n' "$output" | grep '^timing'); then
            result=PASS${timing#timing}
        else
            result=FAIL
            printf '%s failed:\n%s\n' "$program" "$output" | head -n 10 >&2
            [ "$variant" = baseline ] || status=1
        fi
        printf '%s\t%s\t%s\t%s\n' "${program##*/}" "$arch" "$variant" "$result"
    done
done
exit $status
