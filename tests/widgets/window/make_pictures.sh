#!/usr/bin/env bash
# Regenerates docs/images from the real window, on the sample study. Run it as `pixi run pictures`.
set -euo pipefail
cd "$(dirname "$0")/../../.."
frames=$(mktemp -d)
trap 'rm -r "$frames"' EXIT
mkdir -p docs/images
tests/widgets/with_display.sh build/bin/make_pictures docs/images "$frames"
ffmpeg -loglevel error -y -framerate 10 -i "$frames/%04d.bmp" \
    -vf "scale=960:-1:flags=lanczos,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none" docs/images/refine.gif
