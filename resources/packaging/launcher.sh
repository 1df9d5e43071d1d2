#!/bin/sh
# bin/limn in the archive: points the libraries at the archive's own data, and starts the window.
root=$(dirname "$(dirname "$(readlink -f "$0")")")

export QT_PLUGIN_PATH="$root/lib/qt6/plugins" QT_QPA_PLATFORM=xcb FONTCONFIG_FILE="$root/share/fonts/fonts.conf"
export XKB_CONFIG_ROOT="$root/share/X11/xkb" XLOCALEDIR="$root/share/X11/locale"

# With no Mesa on the machine, ours stands in. NVIDIA's driver is still used on the screens that it drives.
if [ "${LIMN_SOFTWARE_OPENGL:-0}" = 1 ]; then
    export __GLX_VENDOR_LIBRARY_NAME=mesa LIBGL_ALWAYS_SOFTWARE=1
else
    case $(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null) in
    *"libGLX_mesa.so.0 (libc6,x86-64"*) exec "$root/libexec/limn" "$@" ;;
    esac
fi
export LD_LIBRARY_PATH="$root/lib/software-opengl${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$root/libexec/limn" "$@"
