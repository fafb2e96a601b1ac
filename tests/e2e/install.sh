# shellcheck shell=bash

# usage: make_only TARGET VARIABLE...
# With the programs under test, and without building them again.
make_only() {
	local program
	program=$(command -v skilltrail)
	make -s -C "$TOP" -o all BUILD="${program%/*}" "$@"
}

test_a_staged_install_is_whole_and_is_removed_again() {
	local stage="$TMPDIR/a stage" file
	umask 077
	make_only install DESTDIR="$stage" PREFIX=/usr
	for file in "$TOP"/man/*; do
		cmp "$file" "$stage/usr/share/man/man${file##*.}/${file##*/}"
	done
	diff -r "$TOP/schema" "$stage/usr/share/skilltrail/schema"
	for file in "$(command -v skilltrail)"*; do
		[[ $file == *.deb ]] || cmp "$file" "$stage/usr/bin/${file##*/}"
	done
	expect "$(find "$stage/usr/share" -path '*/*sh*/*skilltrail*' \
		\( -path '*/bash-*' -o -path '*/zsh/*' -o -path '*/fish/*' \) | wc -l)" 3
	grep -qx 'ExecStart="/usr/bin/skilltrail" watch' "$stage/usr/lib/systemd/user/skilltrail.service"
	expect "$(find "$stage" ! -perm -444)" ''
	touch "$stage/usr/bin/other"
	make_only uninstall DESTDIR="$stage" PREFIX=/usr
	expect "$(find "$stage" -type f -o -name '*skilltrail*')" "$stage/usr/bin/other"
}

test_an_installed_setup_uses_the_installed_hook_and_the_same_unit() {
	local prefix="$HOME/my tools"
	# shellcheck disable=SC2088 # as a shell that leaves it alone passes it
	make_only install PREFIX='~/my tools'
	mkdir "$TMPDIR/bin" ~/.claude
	ln -s /bin/true "$TMPDIR/bin/systemctl"
	unset SKILLTRAIL_ETC
	PATH=$TMPDIR/bin "$prefix/bin/skilltrail" setup --yes
	grep -qF "$prefix/bin/skilltrail-hook" ~/.claude/settings.json
	cmp ~/.config/systemd/user/skilltrail.service "$prefix/share/systemd/user/skilltrail.service"
}

test_a_relative_prefix_is_refused() {
	if make_only install DESTDIR="$TMPDIR/stage/" PREFIX=usr 2>"$TMPDIR/err"; then
		fail 'it was taken'
	fi
	expect_in "$(cat "$TMPDIR/err")" 'absolute path'
	[ ! -e "$TMPDIR/stage" ]
}
