#!/bin/sh
# bin/add-to-menu in the archive: lists this copy of Limn in the user's application menu.
set -eu
root=$(dirname "$(dirname "$(readlink -f "$0")")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
icons=icons/hicolor/scalable/apps

mkdir -p "$data/applications" "$data/$icons"
cp "$root/share/$icons/limn.svg" "$data/$icons/"
# A desktop entry escapes twice: once as a quoted argument, and once as a string.
program=$(printf %s "$root/bin/limn" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    sed '/^Exec=/d' "$root/share/applications/limn.desktop"
    printf 'Exec="%s" %%f\n' "$program"
} >"$data/applications/limn.desktop"
echo "Limn is in the menu. To take it out, delete $data/applications/limn.desktop"
