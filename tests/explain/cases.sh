#!/bin/sh
# Usage: cases.sh B2CU CASE SCRATCH
# All cases but `command` write a page, add checks.js to it, and open it in headless Chromium.
set -eu
b2cu=$1 case=$2 scratch=$3
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
examples=$here/../../examples
add=$examples/vector_add/vector_add.blk
rm -rf "$scratch"
mkdir -p "$scratch"
cd "$scratch"
export XDG_CACHE_HOME="$scratch/cache"

fail() {
    echo "FAILED: $*"
    exit 1
}

if [ "$case" = command ]; then
    "$b2cu" explain "$add" -o page.html
    "$b2cu" explain "$add" -o again.html
    cmp page.html again.html
    ! grep -Ei 'https?:|src=|href=|url\(|@import' page.html || fail "the page refers to something outside itself"
    ! grep -F "$examples" page.html || fail "the page holds the source's folder"
    "$b2cu" "$here/transpose.blk" --plain -o without.cu
    "$b2cu" "$here/transpose.blk" --plain --remarks -o with.cu 2>remarks.txt
    cmp with.cu without.cu
    for text in "transpose.blk:13:5: remark: load from 'x_ptr' is 4 bytes wide" "to widen it: leave out '--plain'" \
        "thread t's element i is [i * 4 + t / 32, t % 32]" "32 cycles instead of 1" "remark: '__syncthreads'"; do
        grep -qF "$text" remarks.txt || fail "the remarks lack: $text"
    done
    exit 0
fi

browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || {
    echo "SKIPPED: no Chromium is installed"
    exit 77
}

size=1400,900
case $case in
links | layout) "$b2cu" explain "$add" -o page.html ;;
shared) "$b2cu" explain "$here/transpose.blk" --plain -o page.html ;;
hopper)
    size=400,800
    "$b2cu" explain "$examples/matmul/matmul.blk" --arch sm_90a -o page.html
    ;;
cells) "$b2cu" explain "$here/transpose.blk" 'x_ptr=ones(40,50)' 'y_ptr=zeros(50,40)' M=40 N=50 -o page.html ;;
fault)
    sed 's/, mask=mask//' "$add" >unmasked.blk
    "$b2cu" explain unmasked.blk 'x_ptr=ones(2000)' 'y_ptr=ones(2000)' 'z_ptr=zeros(2000)' n=2000 -o page.html || true
    ;;
text)
    cp "$here/markup.blk" '<img src=x>.blk'
    "$b2cu" explain '<img src=x>.blk' -o page.html
    ;;
*) fail "no case $case" ;;
esac

# The first script catches what the page's own would throw while it starts.
{
    sed '/^<title>/a\
<script>const thrown = []; addEventListener("error", event => thrown.push(event.message));</script>' page.html
    echo "<script>"
    cat "$here/checks.js"
    echo "runChecks('$case');</script>"
} >checked.html

# Chromium's sandbox does not start in most containers. The page is our own, and no name resolves.
"$browser" --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking \
    --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile" \
    --window-size=$size --dump-dom checked.html >result.html 2>browser.log || fail "$(cat browser.log)"
rm -rf profile
grep -E '^(FAILED|PASSED):' result.html || fail "the checks did not finish; see $scratch/result.html"
! grep -q '^FAILED:' result.html
