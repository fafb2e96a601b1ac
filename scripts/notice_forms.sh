#!/bin/sh
# usage: notice_forms.sh PROFILE...
# Prints C that holds each profile's `notice`, as scanner/harness/hook_forms.h
# describes. That key must be written as a block, with one plain word a value.
set -eu

awk '
	BEGIN {
		print "#include \"scanner/harness/hook_forms.h\""
		print "const struct notice_form notice_forms[] = {"
	}
	/^ *(#|$)/ { next }
	/^[^ ]/ && open { print "},"; open = 0 }
	/^name:/ { name = $2 }
	open && NF != 2 || /^notice:./ {
		print "#error " FILENAME ":" FNR ": expected one key and one word"
	}
	open { print "." substr($1, 1, length($1) - 1) " = \"" $2 "\"," }
	/^notice:/ { print "{ .harness = \"" name "\","; open = 1 }
	END { print (open ? "}," : "") "{ 0 } };" }
' "$@"
