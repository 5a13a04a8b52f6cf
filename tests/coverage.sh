#!/bin/sh
# Prints the share of the lines in src/ that the tests run, by folder. It needs GCC. Arguments go to ctest.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
B2CU_BUILD_DIR=${B2CU_BUILD_DIR:-$root/build}-coverage
. "$root/cmake/require-tools.sh"

# The children of `b2cu run` end with _exit, which would lose their counts.
mkdir -p "$build"
echo 'void __gcov_dump(void), __real__exit(int); void __wrap__exit(int s) { __gcov_dump(); __real__exit(s); }' |
    gcc -x c -c - -o "$build/exit.o"
configure_build -DCMAKE_BUILD_TYPE=None -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS=--coverage \
    -DCMAKE_EXE_LINKER_FLAGS="--coverage -Wl,--wrap=_exit '$build/exit.o'"
cmake --build "$build" --parallel "$jobs"
find "$build" -name '*.gcda' -exec rm {} +
status=0
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure -E 'nvcc|/gpu$|^(barriers|package|runtime)/' "$@" || status=$?

# Each line of gcov's text is `COUNT: NUMBER: SOURCE`. Those that never ran are listed in missed.txt.
find "$build"/CMakeFiles/b2cu*.dir/src -name '*.gcno' -exec gcov --stdout {} + 2>/dev/null |
    awk -F : -v prefix="$root/" -v missed="$build/missed.txt" '
        $3 == "Source" { file = substr($4, length(prefix) + 1); split(file, parts, "/"); next }
        file !~ /^src\/.*\.c$/ || $1 !~ /[0-9#]/ { next }
        { lines[parts[2]]++; lines["total"]++ }
        $1 ~ /#/ { print file ":" $2 + 0 > missed; next }
        { ran[parts[2]]++; ran["total"]++ }
        END { for (name in lines) printf "%-10s %5.1f%% of %d lines\n", name, 100 * ran[name] / lines[name], lines[name] }' |
    sort
exit $status
