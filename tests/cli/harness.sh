# Sourced by a script that is run as `SCRIPT B2CU CASE FOLDER`. Each case is a function of that script, which it calls
# at its end. The case runs in the emptied FOLDER, with a cache of builds of its own.
set -eu
b2cu=$1
case=$2
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
root=$here/../..

fail() {
    echo "FAILED: $*"
    [ ! -f stderr ] || cat stderr
    exit 1
}

# Runs b2cu, which must end with the given status. Its streams go to the files stdout and stderr.
expect() {
    wanted=$1
    shift
    status=0
    "$b2cu" "$@" >stdout 2>stderr || status=$?
    [ "$status" = "$wanted" ] || fail "b2cu $*: the exit status is $status, not $wanted"
    [ "$status" = 0 ] || [ ! -s stdout ] || fail "b2cu $*: there is output in spite of the error"
    [ "$status" = 0 ] || grep -q 'error: ' stderr || fail "b2cu $*: there is no message"
}

holds() {
    grep -qF -- "$2" "$1" || fail "$1 does not hold '$2'"
}

rm -rf "$3"
mkdir -p "$3"
cd "$3"
export B2CU_CACHE_DIR="$PWD/cache"
