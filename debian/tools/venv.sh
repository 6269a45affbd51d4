#!/bin/sh
# venv.sh FOLDER WHEEL...: a virtual environment that works wherever it is unpacked.
set -eu
folder=$1
shift
/usr/bin/python3 -m venv --without-pip "$folder"
pip() { /usr/bin/python3 -m pip --isolated --python "$folder/bin/python" "$@"; }
pip install -q --no-index --no-deps --no-compile "$@"
pip check
# These name the folders of the build.
find "$folder" -name direct_url.json -delete
sed -i '/^command = /d' "$folder/pyvenv.cfg"
find "$folder/bin" -type f -delete
rm -rf "$folder/include" "${folder:?}/lib64" "$folder/share"
