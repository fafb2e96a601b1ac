#!/bin/sh
# usage: install.sh install|uninstall PROGRAM...
# For the Makefile, which sets PREFIX, DESTDIR, UNITDIR and ZSHDIR.
set -eu
umask 022

action=$1
shift
# Not every shell expands the tilde of PREFIX=~/.local.
case $PREFIX in \~/*) PREFIX=$HOME/${PREFIX#??} ;; esac
case $PREFIX in
[!/]* | *[\"\'\\\$%\&\|]*)
	echo "PREFIX must be an absolute path without any of \"'\\\$%&|" >&2
	exit 2
	;;
esac
PREFIX=${PREFIX%/}
share=$PREFIX/share
# Under any other prefix, systemd looks only among the XDG data folders.
case $PREFIX in
/usr | /usr/local) : "${UNITDIR:=$PREFIX/lib/systemd/user}" ;;
*) : "${UNITDIR:=$share/systemd/user}" ;;
esac

# usage: put MODE FILE PATH
put() {
	if [ "$action" = install ]; then
		install -D -m "$1" "$2" "${DESTDIR:-}$3"
	else
		rm -f "${DESTDIR:-}$3"
	fi
}

# What 'skilltrail setup' writes where no variable moves a folder.
made=$(mktemp)
trap 'rm -f "$made"' EXIT
sed -e "s|@PROGRAM@|\"$PREFIX/bin/skilltrail\"|" -e '/^@ENVIRONMENT@$/d' \
	rules/setup/skilltrail.service >"$made"
put 644 "$made" "$UNITDIR/skilltrail.service"

# A program without a page of its own shares the main one.
echo '.so man1/skilltrail.1' >"$made"
for file; do
	name=${file##*/}
	put 755 "$file" "$PREFIX/bin/$name"
	[ -e "man/$name.1" ] || put 644 "$made" "$share/man/man1/$name.1"
done
for file in man/*.[1-8]; do
	put 644 "$file" "$share/man/man${file##*.}/${file##*/}"
done
for file in schema/*; do
	put 644 "$file" "$share/skilltrail/$file"
done
for file in README.md docs/*.md docs/*.png examples/*; do
	put 644 "$file" "$share/doc/skilltrail/$file"
done
put 644 LICENSE "$share/doc/skilltrail/copyright"
put 644 completions/skilltrail.bash "$share/bash-completion/completions/skilltrail"
put 644 completions/skilltrail.zsh "${ZSHDIR:-$share/zsh/site-functions}/_skilltrail"
put 644 completions/skilltrail.fish "$share/fish/vendor_completions.d/skilltrail.fish"

# The other folders are shared with other programs.
if [ "$action" = uninstall ]; then
	for dir in skilltrail/schema skilltrail doc/skilltrail/docs \
		doc/skilltrail/examples doc/skilltrail; do
		[ ! -d "${DESTDIR:-}$share/$dir" ] ||
			rmdir --ignore-fail-on-non-empty "${DESTDIR:-}$share/$dir"
	done
fi
