#!/bin/bash
# Fails if a folder includes one that layers.txt lists below it, if a struct or
# an enum of one name is defined twice, or if code names a harness outside its
# reader.
set -euo pipefail
cd "$(dirname "$0")/.."
sources=(scanner/*/*.[ch] agent/*/*.[ch])

grep -H '^#include "' "${sources[@]}" | awk -F '[/"]' '
	NR == FNR {
		layer[$0] = FNR
		next
	}
	!layer[$1 "/" $2] || layer[$1 "/" $2] < layer[$4 "/" $5] {
		print $0 ": against the order in scripts/layers.txt"
		failed = 1
	}
	END { exit failed }
' scripts/layers.txt -

grep -HoE '\b(struct|enum|union) \w+ \{' "${sources[@]}" | awk -F '[: ]' '
	$3 in file {
		print $1 ": " $2 " " $3 " is also defined in " file[$3]
		failed = 1
	}
	{ file[$3] = $1 }
	END { exit failed }
'

# A comment may name a harness as an example. reader.[ch] list the readers, and
# vocabulary.c lists common words. A fork's reader may build on the original's.
for profile in rules/harnesses/*.yaml; do
	name=$(basename "$profile" .yaml)
	# In code, a cursor is a place in a database.
	[ "$name" != cursor ] || continue
	awk -v name="${name%%-*}" '
		index(FILENAME, "scanner/harness/" name) == 1 { next }
		FILENAME ~ /harness\/reader\.|text\/vocabulary\./ { next }
		FILENAME ~ /^scanner\/harness\// && $0 == "#include \"scanner/harness/" name ".h\"" { fork = FILENAME }
		FILENAME == fork { next }
		{ code = tolower($0); sub(/^\t* \* .*|\/\*.*/, "", code) }
		code ~ "(^|[^a-z])" name "([^a-z]|$)" {
			print FILENAME ":" FNR ": " name " belongs in its profile or reader"
			failed = 1
		}
		END { exit failed }
	' "${sources[@]}"
done
