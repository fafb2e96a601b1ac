#!/bin/sh
# usage: deb.sh DIR PROGRAM...
# Leaves a Debian package of the programs in DIR. It needs no root.
# DEBFULLNAME and DEBEMAIL name the maintainer, and SOURCE_DATE_EPOCH the time.
set -eu
umask 022

out=$(cd "$1" && pwd)
shift
version=$(env -i "$1" --version | cut -d ' ' -f 2)
arch=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The skilltrail authors} <${DEBEMAIL:-nobody@skilltrail.invalid}>"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/skilltrail

DESTDIR=$root PREFIX=/usr UNITDIR='' ZSHDIR=/usr/share/zsh/vendor-completions \
	scripts/install.sh install "$@"

cd "$root"
strip --remove-section=.comment --remove-section=.note usr/bin/*
cat >usr/share/doc/skilltrail/changelog <<END
skilltrail ($version) unstable; urgency=medium

  * Release $version. The history is in git.

 -- $maintainer  $(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
gzip -9n usr/share/man/man?/* usr/share/doc/skilltrail/changelog

# dpkg-shlibdeps wants to be in a source package.
mkdir DEBIAN
echo 'Source: skilltrail' >../control
depends=$(cd "$work" && dpkg-shlibdeps -O "$root"/usr/bin/*)
case $depends in *inotifytools*)
	echo "A package must not link libinotifytools; see Licence in README.md" >&2
	exit 1
	;;
esac

# libgit2 is loaded at run time, so dpkg-shlibdeps does not see it.
release=$(sed -n 's/^# *define LIBGIT2_VER_M[AI][JN]OR *//p' /usr/include/git2/version.h | paste -sd .)
depends="$depends, libgit2-$release"

find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums
cat >DEBIAN/control <<END
Package: skilltrail
Version: $version
Architecture: $arch
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size usr | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: bubblewrap
Section: devel
Priority: optional
Description: audit agent for the skills of coding agents
 Coding agents write skills, folders with a SKILL.md, that later sessions obey.
 skilltrail keeps every version, ties each added line to what its writer had
 read, and can take a bad source out of service again.
 .
 Nothing runs until a user starts it, as with "skilltrail setup --yes".
END
dpkg-deb --root-owner-group --build "$root" "$out/skilltrail_${version}_$arch.deb"
