#!/bin/sh
# check-arm64.sh WHEELS: each library that was not built here must have a locked wheel for arm64.
# It shows that the wheels exist, and runs none of them.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A wheel that was built here has a checksum that the lock does not know.
sha256sum "$1"/*.whl | while read -r sum wheel; do
    grep -q "$sum" "$1/sources.lock" || basename "$wheel" | cut -d - -f 1 | tr '[:upper:]_' '[:lower:]-'
done > "$work/built"
awk -F == 'FILENAME == ARGV[1] { built[$0]; next } /^[a-z]/ { keep = !($1 in built) } keep' \
    "$work/built" "$1/sources.lock" > "$work/lock"

# Debian 12 has glibc 2.36.
# shellcheck disable=SC2046
/usr/bin/python3 -m pip download -q --no-deps --only-binary :all: --require-hashes \
    --python-version 3.11 --platform manylinux2014_aarch64 \
    $(seq -f '--platform manylinux_2_%g_aarch64' 17 36) -r "$work/lock" -d "$work/wheels"
echo "arm64: found $(find "$work/wheels" -name '*.whl' | wc -l) wheels." \
    "Built from source on any architecture: $(xargs < "$work/built")."
