#!/usr/bin/env bash
# Opens a study with a stroke in an installed Limn, exports from the window, and compares with limn-cli.
# It types into the window, so give it a display of its own.
#
# Usage: refine_in_window.sh BIN_FOLDER INSTALLATION_FOLDER [VARIABLE=VALUE...]
set -euo pipefail
bin=$(realpath "$1") installation=$(realpath "$2")
HOME=$(mktemp -d)
export HOME "${@:3}"
cd "$HOME"
window_process=
trap 'kill $window_process 2>/dev/null; wait; rm -rf "$HOME"' EXIT

fail() {
    echo "error: $1" >&2
    exit 1
}

# Writes a 48³ volume whose voxels are an awk expression of x, y and z.
volume() {
    printf 'NRRD0004\ntype: short\ndimension: 3\nsizes: 48 48 48\nspace: left-posterior-superior\n'
    printf 'space directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (0,0,0)\nencoding: ascii\n\n'
    awk "BEGIN { for (z = -24; z < 24; z++) for (y = -24; y < 24; y++) for (x = -24; x < 24; x++) print ($1) }"
}

focus() {
    timeout 60 xdotool search --sync --onlyvisible --name "$1" windowfocus --sync || fail "No window \"$1\" opened."
    sleep 1
}

# A ball of radius 12 has about 7,200 voxels.
volume '(x * x + y * y + z * z < 144) * 300 + int(rand() * 30)' >ball.nrrd
volume 'z == 0 && y * y < 2 && x * x < 64' >stroke.nrrd
"$bin/limn-cli" refine ball.nrrd --scribbles stroke.nrrd --out expected.nii.gz
voxels=$(gzip -dc expected.nii.gz | tail -c +353 | tr -d '\0' | wc -c)
((voxels > 6000 && voxels < 8500)) || fail "limn-cli labelled $voxels voxels."

"$bin/limn" ball.nrrd --scribbles stroke.nrrd &
window_process=$!
focus '^ball.*Limn'
xdotool key ctrl+e
focus 'Export Labels'
xdotool key ctrl+a type "$HOME/exported.nii.gz"
xdotool key Return
timeout 60 sh -c 'until [ -e exported.nii.gz ]; do sleep 0.2; done' || fail "The window exported nothing."
cmp <(gzip -dc expected.nii.gz | tail -c +353) <(gzip -dc exported.nii.gz | tail -c +353) ||
    fail "The window and limn-cli disagree."

# The system may lend its C library and its OpenGL driver, and nothing may come from another conda environment.
libraries=$(grep -o '/.*\.so.*' "/proc/$window_process/maps" | sort -u)
grep -q 'GLX_' <<<"$libraries" || fail "The window loaded no OpenGL driver."
if grep -vF "$installation/" <<<"$libraries" | grep -E '/\.pixi/|Qt6|vtk|ITK|tbb'; then
    fail "These libraries came from outside the installation."
fi
echo "The window labelled the same $voxels voxels as limn-cli, and drew with $(grep -m 1 GLX_ <<<"$libraries")"
