#!/usr/bin/env bash
# Prints the V8 static library to build with, or nothing when the v8 crate can download its own.
set -euo pipefail
cd "$(dirname "$0")/../.."
. scripts/tools.sh

if [ -n "${RUSTY_V8_ARCHIVE:-}" ]; then echo "$RUSTY_V8_ARCHIVE"; exit; fi
# The recipe below, and so every archive made by it, is for this platform alone.
[ "$(uname -sm)" = "Linux x86_64" ] || exit 0

version=$(sed -n '/^name = "v8"$/{n;s/^version = "\(.*\)"/\1/p}' Cargo.lock)
name=librusty_v8_simdutf_release_x86_64-unknown-linux-gnu.a.gz
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tabshell/v8-$version
for archive in "../shared/v8/$name" "$cache/$name"; do
  if [ -f "$archive" ]; then realpath "$archive"; exit; fi
done

# A library that the crate has downloaded before still serves when the network is away.
compgen -G "${CARGO_TARGET_DIR:-target}/*/gn_out/obj/librusty_v8.sum" >/dev/null && exit
has curl || apt_install curl ca-certificates || fail "install curl"
download=${RUSTY_V8_MIRROR:-https://github.com/denoland/rusty_v8/releases/download}/v$version/$name
[[ $download == http* ]] || exit 0
curl --silent --fail --head --location --max-time 20 --output /dev/null "$download" && exit

say "cannot reach $download"
say "building V8 from source into $cache instead: about 25 minutes on two cores, once"
apt_install clang-22 lld-22 llvm-22 libclang-rt-22-dev ninja-build python3 ||
  fail "install Debian's clang-22, lld-22, llvm-22, libclang-rt-22-dev, ninja-build and python3, or set RUSTY_V8_ARCHIVE"
conda_install gn gn || has gn || fail "install micromamba, or a gn from April 2025 or later, or set RUSTY_V8_ARCHIVE"

# A throwaway package makes cargo fetch the sources, and the ICU data that the v8 crate leaves out.
package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT
cargo init --quiet --lib --name sources --vcs none "$package"
cargo add --quiet --manifest-path "$package/Cargo.toml" "v8@=$version" deno_core_icudata@=0.77.0
crate_folder() {
  cargo metadata --manifest-path "$package/Cargo.toml" --format-version 1 | python3 -c '
import json, os, sys
print(next(os.path.dirname(p["manifest_path"]) for p in json.load(sys.stdin)["packages"] if p["name"] == sys.argv[1]))' "$1"
}
v8_crate=$(crate_folder v8)
icu_crate=$(crate_folder deno_core_icudata)
mkdir -p "$cache"
scripts/v8/build.sh "$v8_crate" "$icu_crate/src/icudtl.dat" "$cache/$name" >&2
echo "$cache/$name"
