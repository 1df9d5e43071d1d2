#!/usr/bin/env bash
# Runs a command on a virtual display of its own, so that it needs no screen and no other window can take
# its focus. Without xvfb-run it uses the desktop's display.
if command -v xvfb-run >/dev/null; then
    QT_QPA_PLATFORM=xcb exec xvfb-run --auto-servernum --server-num=$((200 + $$ % 500)) \
        --server-args="-screen 0 1920x1200x24" "$@"
elif [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    exec "$@"
fi
echo "error: This needs a display. Install xvfb, xauth, libgl1-mesa-dri and libglx-mesa0." >&2
exit 1
