#!/bin/bash
# Fails if a folder includes one that docs/architecture.md lists below it.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -H '^#include "' scanner/*/*.[ch] agent/*/*.[ch] | awk -F '[`/"]' '
	NR == FNR {
		if (/^\| `(scanner|agent)\//)
			layer[$2 "/" $3] = FNR
		next
	}
	!layer[$1 "/" $2] || layer[$1 "/" $2] < layer[$4 "/" $5] {
		print $0 ": against the order in docs/architecture.md"
		failed = 1
	}
	END { exit failed }
' docs/architecture.md -
