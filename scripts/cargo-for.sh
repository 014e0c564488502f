#!/bin/sh
# Runs cargo for another system, after installing that system's standard library if it is missing:
#   cargo-for.sh TARGET COMMAND [ARGUMENT...]
#
# rustup is tried first. Where it is absent or cannot download, a whole toolchain comes from conda-forge,
# because a standard library fits only the very compiler that built it.
set -eu

target=$1
command=$2
shift 2

version=1.96
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/pngine/rust-$version

has_target() {
    [ -d "$("$1" --print sysroot)/lib/rustlib/$target" ]
}

if ! has_target rustc && { [ -d "$toolchain" ] || ! timeout 120 rustup target add "$target" >/dev/null 2>&1; }; then
    if [ ! -x "$toolchain/bin/rustc" ] || ! has_target "$toolchain/bin/rustc"; then
        if ! command -v micromamba >/dev/null; then
            echo "setup: please run \`rustup target add $target\`, or install micromamba" >&2
            exit 1
        fi
        echo "setup: installing Rust $version for $target from conda-forge, in $toolchain" >&2
        action=$([ -d "$toolchain/conda-meta" ] && echo install || echo create)
        # The system's own C compiler links build scripts, so conda's is left out.
        micromamba "$action" --yes --no-deps --prefix "$toolchain" --channel conda-forge \
            "rust=$version" "rust-std-$(rustc --print host-tuple)=$version" "rust-std-$target=$version" >/dev/null
    fi
    PATH=$toolchain/bin:$PATH
fi

exec cargo "$command" --target "$target" "$@"
