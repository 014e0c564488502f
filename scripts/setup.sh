#!/bin/sh
# Installs what is missing for each need that is named, and nothing else:
#   compiler | tests | web | playground | firefox | vscode | neovim | fuzzer | window | adapter PNGINE
set -eu

missing=""

# Notes the Debian package $2 unless the command $1 exists.
command_from() {
    command -v "$1" >/dev/null || missing="$missing $2"
}

# Notes the Debian package $2 unless the shared library $1 exists. Only Linux loads these at run time.
library_from() {
    [ "$(uname)" != Linux ] || PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -q "$1" || missing="$missing $2"
}

install() {
    [ -n "$missing" ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "setup: please install your system's equivalent of:$missing" >&2
        exit 1
    fi
    echo "setup: installing$missing"
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
    missing=""
}

x11_libraries() {
    library_from libxkbcommon-x11.so libxkbcommon-x11-0
    library_from libXcursor.so libxcursor1
    library_from libXi.so libxi6
    library_from libX11-xcb.so libx11-xcb1
}

# Installs the npm packages of the folder $1.
packages_of() {
    command_from node nodejs
    command_from npm npm
    install
    if [ ! -e "$1/node_modules/.package-lock.json" ] || [ -n "$(find "$1/package-lock.json" -newer "$1/node_modules/.package-lock.json")" ]; then
        echo "setup: installing the development packages of $1"
        (cd "$1" && npm ci --silent)
    fi
}

while [ $# -gt 0 ]; do
    case $1 in
    compiler) command_from cc build-essential ;;
    window) [ -z "${DISPLAY:-}" ] || x11_libraries ;;
    web) packages_of web ;;
    playground) packages_of playground ;;
    firefox)
        [ -n "${FIREFOX:-}" ] || command -v firefox >/dev/null || command_from firefox-esr firefox-esr
        command_from pdftoppm poppler-utils
        ;;
    vscode) packages_of editors/vscode ;;
    neovim)
        # Debian 12's is older than the 0.11 that editors/neovim needs.
        neovim=${XDG_CACHE_HOME:-$HOME/.cache}/pngine/neovim
        if ! PATH="$neovim/bin:$PATH" nvim --clean --headless "+if has('nvim-0.11') | quit | else | cquit | endif" 2>/dev/null; then
            echo "setup: installing Neovim from conda-forge with micromamba, in $neovim"
            micromamba create --yes --prefix "$neovim" --channel conda-forge 'nvim>=0.11' >/dev/null
        fi
        ;;
    tests)
        command_from Xvfb xvfb
        command_from xdotool xdotool
        command_from ffmpeg ffmpeg
        command_from pulseaudio pulseaudio
        command_from parec pulseaudio-utils
        command_from pngcheck pngcheck
        command_from pdftoppm poppler-utils
        command_from "${CHROMIUM:-chromium}" chromium
        x11_libraries
        packages_of web
        ;;
    fuzzer)
        command_from c++ g++
        command_from python3 python3
        install
        if ! cargo fuzz --version >/dev/null 2>&1; then
            echo "setup: installing cargo-fuzz"
            cargo install cargo-fuzz --locked
        fi
        ;;
    adapter)
        shift
        status=0
        "$1" render fixtures/triangle.sjon -s 1x1 -o - >/dev/null 2>&1 || status=$?
        if [ $status = 3 ]; then
            echo "setup: there is no GPU adapter, so a software Vulkan driver is needed"
            missing="$missing libvulkan1 mesa-vulkan-drivers"
        fi
        ;;
    *)
        echo "setup: unknown need: $1" >&2
        exit 2
        ;;
    esac
    shift
done
install
