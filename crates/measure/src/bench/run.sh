#!/bin/sh
# Runs the programs that fit this machine's GPU, and prints one tab-separated row for each.
#
#   sh run.sh [SIZE [LAUNCHES]]
#
#   RESULTS      the file for `devicertl compare`, `devicertl bench --results` and bug reports
#                (default: devicertl-results.txt)
#   TIME_LIMIT   seconds for everything, of which a program gets a twentieth (default: 600)
#   LAUNCHER     words to put before each program, such as `srun --gpus 1`
#
# The exit status is 1 if a program other than the baseline's fails or is left out for lack of time,
# and 2 if none could run.
set -eu
size=${1:-16777216}
launches=${2:-21}
limit=${TIME_LIMIT:-600}
for number in "$size" "$launches" "$limit"; do
    case $number in *[!0-9]* | 0*)
        echo "error: $number is not a positive whole number; usage: sh run.sh [SIZE [LAUNCHES]]" >&2
        exit 2
        ;;
    esac
done
results=${RESULTS:-devicertl-results.txt}
case $results in /*) ;; *) results=$PWD/$results ;; esac
deadline=$(($(date +%s) + limit * 9 / 10))

# An earlier results file stays as it is until this run has ended.
draft=$(mktemp)
unpacked=
trap 'rm -rf "$draft" "$unpacked"' EXIT
trap 'exit 130' INT TERM HUP
cd "$(dirname "$0")"
{
    echo '# devicertl-results 1'
    cat about.txt
    printf '# size: %s\n# launches: %s\n# system: %s\n' "$size" "$launches" "$(uname -srm)"
    [ -z "${LAUNCHER:-}" ] || printf '# launcher: %s\n' "$LAUNCHER"
    {
        timeout 10 nvidia-smi --query-gpu=name,driver_version --format=csv,noheader || true
        timeout 10 rocminfo | sed -n '/Name: *gfx/,/Marketing Name/s/ *Marketing Name: *//p'
    } 2>/dev/null | sort -u | sed 's/^/# gpu: /'
    printf 'kernel\tarch\tvariant\tresult\tmicroseconds\tGB/s\tgroup\n'
} >"$draft"
if [ -f packed.tar.xz ]; then
    unpacked=$(mktemp -d "$PWD/unpacked.XXXXXX")
    tar -xJf packed.tar.xz -C "$unpacked"
    cd "$unpacked"
fi

# Sets `output` and `code`. The bundle's libraries are for the programs alone, and the cases that
# trap are to leave no core files.
launch() {
    code=0
    # shellcheck disable=SC2016,SC2086 # The inner shell expands, and the launcher is several words.
    output=$(timeout -k 5 $((limit / 20 + 1)) ${LAUNCHER:-} sh -c 'ulimit -c 0
        export OMP_TARGET_OFFLOAD=MANDATORY HSA_DISABLE_COREDUMP_ON_EXCEPTION=1
        LD_LIBRARY_PATH="lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "$@"' sh "$@" 2>&1 </dev/null) ||
        code=$?
}

has_time() { [ "$(date +%s)" -lt "$deadline" ]; }
has_timed_out() { [ "$code" = 124 ] || [ "$code" = 137 ]; }
printed() { printf '%s\n' "$output" | grep -q "$@"; }

# record NAME VARIANT GROUP RESULT [TIMING]
record() {
    printf '%s\t%s\t%s\t%s%s\n' "$1" "$arch" "$2" "$4" "${5:-}"
    printf '%s\t%s\t%s\t%s%s\t%s\n' "$1" "$arch" "$2" "$4" "${5:-$no_timing}" "$3" >>"$draft"
    if [ "$4" = FAIL ]; then
        cause="exit status $code"
        ! has_timed_out || cause="out of time"
        printf '%s failed (%s):\n%s\n' "$1 $arch $2" "$cause" "$output" | head -n 10 >&2
        printf '%s\n%s\n' "$cause" "$output" | head -n 40 | cut -c 1-400 | sed 's/^/#> /' >>"$draft"
    fi
    [ "$4" = PASS ] || [ "$2" = baseline ] || status=1
}
no_timing=$(printf '\t-\t-')

# run_timed programs/ARCH/VARIANT/NAME
run_timed() {
    name=${1##*/} variant=$(basename "$(dirname "$1")") group=kernel
    ! grep -qxF "$name" idioms.txt || group=idiom
    has_time || { record "$name" "$variant" $group SKIP && return; }
    launch "$1" "$size" "$launches"
    if [ "$code" = 0 ] && timing=$(printf '%s\n' "$output" | grep '^timing'); then
        record "$name" "$variant" $group PASS "${timing#timing}"
    else
        record "$name" "$variant" $group FAIL
    fi
}

# AMD's driver tells of a trap, and may never show its message.
has_trapped() {
    [ "$code" != 0 ] && ! has_timed_out && printed -F -e "$1" -e HSA_STATUS_ERROR_EXCEPTION
}

is_as_expected() {
    while read -r key text; do
        case $key in
        traps) has_trapped "$text" && return 0 || return 1 ;;
        may-trap) ! has_trapped "$text" || return 0 ;;
        prints) printed -F -e "$text" || return 1 ;;
        esac
    done <"$1"
    [ "$code" = 0 ] && printed -x PASS
}

# run_case VARIANT NAME, which fails if the case does.
run_case() {
    [ -d "cases/$arch/$1/$2" ] || return 0
    has_time || { record "$2" "$1" case SKIP && return; }
    launch "cases/$arch/$1/$2/program"
    if is_as_expected "cases/$arch/$1/$2/expected"; then
        record "$2" "$1" case PASS
    else
        record "$2" "$1" case FAIL && return 1
    fi
}

status=2
printf 'kernel\tarch\tvariant\tresult\tmicroseconds\tGB/s\n'
for folder in programs/*; do
    arch=${folder##*/}
    launch "$folder/probe"
    if [ "$code" != 0 ]; then
        printf 'skipping %s, which does not run here: %s\n' "$arch" "$output" | head -n 3 >&2
        continue
    fi
    [ $status != 2 ] || status=0
    for program in "$folder"/*/*; do
        [ ! -f "$program" ] || run_timed "$program"
    done
    # The baseline can hang a GPU in a case, so it runs only to show whether a failure is ours alone.
    for name in $(for path in "cases/$arch"/*/*; do basename "$path"; done | sort -u | grep -vF '*'); do
        has_failed=false
        run_case stock "$name" || has_failed=true
        run_case cc "$name" || has_failed=true
        ! $has_failed || run_case baseline "$name" || true
    done
done
if [ $status != 2 ]; then
    echo '# end' >>"$draft"
    if cat "$draft" >"$results"; then
        echo "The results are in $results" >&2
    else
        echo "warning: only the table above has the results; RESULTS names another file" >&2
    fi
fi
exit $status
