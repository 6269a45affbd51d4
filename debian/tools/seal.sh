#!/bin/sh
# seal.sh KIT: writes apt's index of the kit's packages, and the checksums.
set -eu
cd "$1"
(cd packages && apt-ftparchive --no-md5 --no-sha1 --no-sha512 packages . > Packages)
rm -f SHA256SUMS
sums=$(find . -type f -print0 | sort -z | xargs -0 sha256sum)
printf '%s\n' "$sums" > SHA256SUMS
