#!/bin/sh
# Packs the forest with the binary $1 into the folder $2, and plays it if there is a display.
set -eu

# Mesa looks for a Wayland display, and complains if this is not set.
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$2}"

"$1" pack fixtures/forest.sjon -s 960x540 -o "$2/forest.png"
echo "demo: packed fixtures/forest.sjon into $2/forest.png"
if [ "$(uname)" = Linux ] && [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    "$1" render "$2/forest.png" -t 5 -o "$2/forest-frame.png"
    echo "demo: there is no display, so a frame of it is in $2/forest-frame.png"
else
    sh scripts/setup.sh window
    echo "demo: playing it from the PNG alone; Esc quits"
    "$1" play "$2/forest.png"
fi
