#!/bin/sh
# usage: notice_forms.sh PROFILE...
# Prints C that holds each profile's `notice`, as scanner/harness/hook_forms.h
# describes. That key must be written as a block. A value is one plain word, or
# under `headless` a list of words in brackets. It also lists the keys that
# `name` and `cwd` give under `gate`, each of which must be one plain word.
set -eu

awk '
	function add(key, value,    n, i, words) {
		if (key == "headless") return
		printf ".%s%s = ", nested ? "headless." : "", key
		if (value !~ /^\[/) {
			print value == "true" ? "true," : "\"" value "\","
			return
		}
		gsub(/^\[|\]$|[",]/, " ", value)
		n = split(value, words, " ")
		printf "(const char *const[]){ "
		for (i = 1; i <= n; i++) printf "\"%s\", ", words[i]
		print "0 },"
	}
	BEGIN {
		print "#include \"scanner/harness/hook_forms.h\""
		print "const struct notice_form notice_forms[] = {"
	}
	/^ *(#|$)/ { next }
	/^[^ ]/ && open { print "},"; open = 0 }
	/^name:/ { name = $2 }
	open && value == "" {
		nested = /^    /
		key = substr($1, 1, length($1) - 1)
		$1 = ""
	}
	open {
		value = value $0
		sub(/^ +/, "", value)
		if (value ~ /^\[/ && value !~ /\]$/) next
	}
	open && value ~ /^[^[].* / || /^notice:./ {
		print "#error " FILENAME ":" FNR ": expected one word, or a list"
	}
	open { add(key, value); value = "" }
	/^notice:/ { print "{ .harness = \"" name "\","; open = 1 }
	END { print (open ? "}," : "") "{ 0 } };" }
' "$@"

awk '
	BEGIN { print "const char *const gate_keys[] = {" }
	/^ *(#|$)/ { next }
	/^[^ ]/ { open = /^gate:/ }
	open && match($0, /[ {](name|cwd):[^,}]*/) {
		key = substr($0, RSTART, RLENGTH)
		sub(/^[^:]*: *([a-z_]*\.)*/, "", key)
		if (key !~ /^[A-Za-z_]+$/)
			print "#error " FILENAME ":" FNR ": expected one word"
		print "\"" key "\","
	}
	END { print "0 };" }
' "$@"
