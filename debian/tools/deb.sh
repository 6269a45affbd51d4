#!/bin/sh
# deb.sh BUILD DIST: builds the package from a copy of the tracked files.
set -eu
mkdir -p "$1" "$2"
build=$(realpath "$1") dist=$(realpath "$2")

if ! grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
    echo "The package is for Debian 12, and compiles against it. Build it on Debian 12." >&2
    exit 2
fi
/usr/bin/python3 debian/tools/lock.py > "$build/runtime.lock"
sh debian/tools/wheels.sh "$build/runtime.lock" "$build/wheels"

rm -rf "$build/package"
mkdir -p "$build/package/source"
git ls-files -z -- . ':!tests' > "$build/package/files"
tar -c --null -T "$build/package/files" | tar -x -C "$build/package/source"
cd "$build/package/source"
ln -s "$build/wheels" wheelhouse
dpkg-buildpackage --build=binary --no-sign --no-pre-clean
rm -f "$dist"/dialproof_*.deb
cp ../dialproof_*.deb "$dist"
ls "$dist"/dialproof_*.deb
