#!/bin/sh
# Usage: refusals.sh B2CU
# Each line of refusals.txt is `STATEMENTS # WORDS`. As a kernel's body, they must give a located error with those words.
set -eu
b2cu=$1 failed=0
while IFS= read -r line; do
    status=0
    said=$(printf '%s\n    %b\n' 'import math, os
UNKNOWN = os.environ["X"]
@triton.jit
def helper(a, b=1):
    return a + b
@triton.jit
def kernel(p: "*fp32", q: "*i32", n: "i32", f: "fp32"):
    i = tl.arange(0, 16)
    x, m = tl.load(p + i), tl.load(p + i[:, None] + i)' "${line%% # *}" | "$b2cu" - --debug 2>&1 >/dev/null) || status=$?
    if [ "$status" != 1 ] || ! printf '%s\n' "$said" | grep '^<stdin>:[0-9]*:[0-9]*: \(error\|note\): ' | grep -qF -- "${line#* # }"; then
        printf '%s\ngave status %s: %s\n' "$line" "$status" "$said"
        failed=1
    fi
done <"$(dirname -- "$0")/refusals.txt"
exit $failed
