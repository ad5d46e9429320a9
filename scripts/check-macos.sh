#!/usr/bin/env bash
# Type-checks both crates for macOS from another system. Nothing is linked, so it needs no SDK.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh
target=aarch64-apple-darwin

archive=$(scripts/v8/archive.sh)
if [ -n "$archive" ]; then export RUSTY_V8_ARCHIVE=$archive; fi
if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
  # A standard library serves only the compiler that built it.
  conda_install rustc rust=1.96.0 rust-std-$target=1.96.0 || fail "run: rustup target add $target"
fi
# The C and assembly of a dependency have no part in the types.
export CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true
exec "${CARGO:-cargo}" check --workspace --locked --target $target --target-dir "${CARGO_TARGET_DIR:-target}/macos"
