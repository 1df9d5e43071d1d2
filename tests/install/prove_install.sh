#!/usr/bin/env bash
# Shows that each way to install Limn opens the window and refines a study: a build from a clone, the archive,
# and the conda package; that both packages serve nnInteractive's client; and that the wheel works.
# The packages are made in the clone, which is moved away before they are tried.
#
# Usage: tests/install/prove_install.sh [FOLDER]
# With the FOLDER that `pixi run package` filled, it tries only those packages, and builds nothing.
# Needs git, pixi, Python 3.10 or later, xvfb-run and xdotool.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$here/../.." && pwd)
packages=${1:+$(realpath "$1")}
pixi=$(command -v pixi)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

try() {
    printf '\n== %s\n' "$1"
    env -i PATH=/usr/bin:/bin LANG=C.UTF-8 xvfb-run --auto-servernum --server-args="-screen 0 1600x1000x24" \
        "$here/refine_in_window.sh" "${@:2}"
}

if [[ -z $packages ]]; then
    git clone --quiet "file://$checkout" clone
    (cd clone && "$pixi" run build)
    try "A build from a clone" clone/build/bin clone
    (cd clone && "$pixi" run package --level 1)
    mv clone/dist packages
    mv clone moved-away
    packages=$work/packages
fi

mkdir "My Programs"
tar -xf "$packages"/limn-*.tar.gz -C "My Programs" --strip-components=1
if find "My Programs" -name 'libavcodec*' -o -name '*FFMPEG*' | grep .; then
    echo "error: The archive holds FFmpeg." >&2
    exit 1
fi
try "The archive" "My Programs/bin" "My Programs"
try "The archive, with its own OpenGL" "My Programs/bin" "My Programs" LIMN_SOFTWARE_OPENGL=1

"$pixi" init --quiet conda
"$pixi" add --quiet --manifest-path conda "$packages"/limn-*.conda
"$pixi" install --quiet --manifest-path conda
try "The conda package" conda/.pixi/envs/default/bin conda

python3 -m venv client
client/bin/pip install --quiet "$(grep nninteractive-client "$here/../python/requirements.txt")"
for bin in "My Programs/bin" conda/.pixi/envs/default/bin; do
    printf '\n== The server, from %s\n' "$bin"
    env -i PATH=/usr/bin:/bin client/bin/python -I "$here/use_server.py" "$bin/limn-cli"
done

# The second has pip fetch the compilers and build the wheel itself.
sources=("$(echo "$packages"/limn-*.whl)")
[[ -d moved-away ]] && sources+=("git+file://$checkout")
for source in "${sources[@]}"; do
    printf '\n== The Python package, from %s\n' "$source"
    python3 -m venv --clear venv
    venv/bin/pip install --quiet "$source"
    env -i venv/bin/python -I "$here/use_wheel.py"
done

printf '\npassed\n'
