#!/bin/sh
# Builds b2cu and runs its tests. Arguments go to ctest: `tests/run.sh -R syntax` runs some of them.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/cmake/require-tools.sh"

configure_build -DB2CU_BUILD_TESTS=ON -DB2CU_BUILD_EXAMPLES=ON
cmake --build "$build" --parallel "$jobs"
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
