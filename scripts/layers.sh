#!/bin/bash
# Fails if a folder includes one that layers.txt lists below it, or if a struct
# or an enum of one name is defined twice.
set -euo pipefail
cd "$(dirname "$0")/.."
sources=(scanner/*/*.[ch] agent/*/*.[ch])

grep -H '^#include "' "${sources[@]}" | awk -F '[/"]' '
	NR == FNR {
		layer[$0] = FNR
		next
	}
	$1 == "agent" && layer[$4 "/" $5 "/" $6] { next }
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
