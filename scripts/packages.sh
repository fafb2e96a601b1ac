#!/bin/sh
# usage: packages.sh PACKAGE...
# Names the Debian packages that are missing, and installs them.
set -eu

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	echo "Not Debian or Ubuntu: assuming that the equivalents of these" \
		"are installed: $*" >&2
	exit 0
fi

missing=
for package; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
		grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing" >&2
sudo=
if [ "$(id -u)" != 0 ]; then
	sudo=sudo
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo here. As root, run: apt-get install$missing" >&2
		exit 1
	fi
fi
# One broken repository should not stop packages that come from another.
$sudo apt-get update -qq || echo "Going on with the old package lists." >&2
# shellcheck disable=SC2086 # a list of words
$sudo env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends $missing
