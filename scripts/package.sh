#!/usr/bin/env bash
# package.sh BINARY FOLDER: writes an archive and an npm package of a binary for this platform, and prints their paths.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$2"
out=$(cd "$2" && pwd)
version=$("$1" --version | cut -d ' ' -f 2)
read -r system processor < <(node -p 'process.platform + " " + process.arch')
name=tabshell-$version-$system-$processor
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir "$stage/$name"
cp "$1" "$stage/$name/tabshell"
cp -R "$root"/{README.md,CHANGELOG.md,LICENSE,docs,examples} "$stage/$name"
tar -czf "$out/$name.tar.gz" -C "$stage" "$name"

# npm links the binary itself, so no Node process stands between a host and the server.
mv "$stage/$name" "$stage/package"
cat >"$stage/package/package.json" <<JSON
{
  "name": "tabshell",
  "version": "$version",
  "description": "A JavaScript REPL and MCP server that drives a browser",
  "license": "MIT",
  "bin": { "tabshell": "tabshell" },
  "os": ["$system"],
  "cpu": ["$processor"]
}
JSON
tar -czf "$out/$name.npm.tgz" -C "$stage" package
printf '%s\n' "$out/$name.tar.gz" "$out/$name.npm.tgz"
