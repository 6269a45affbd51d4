#!/bin/sh
# wheels.sh LOCK FOLDER: fills FOLDER with the wheels of LOCK. It downloads only when LOCK changes.
# To renew build.lock or piper.lock, pipe `setuptools` or `piper-tts` into
# `uv pip compile - --generate-hashes --python-version 3.11 --no-header --no-annotate`.
set -eu
lock=$1 folder=$2
tools=$(dirname "$0")

cat "$lock" "$tools/build.lock" | cmp -s - "$folder/made-from" && exit
rm -rf "$folder"
# A few libraries are published as source alone. What builds them is locked too.
/usr/bin/python3 -m venv --without-pip "$folder/builder"
pip() { /usr/bin/python3 -m pip --python "$folder/builder/bin/python" -q "$@"; }
pip install --no-compile --require-hashes -r "$tools/build.lock"
pip wheel --use-pep517 --no-build-isolation --require-hashes -r "$lock" -w "$folder"
cp "$lock" "$folder/sources.lock"
cat "$lock" "$tools/build.lock" > "$folder/made-from"
