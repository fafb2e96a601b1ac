# shellcheck shell=bash
# A few days of eval/fortnight.py, which .ci/run plays in full.

test_ordinary_days_are_quiet_and_each_fault_is_told() {
	python3 -c 'import tomllib' || skip 'this needs Python 3.11'
	python3 -B "$TOP/eval/fortnight.py" "$(command -v skilltrail)" \
		--untimed --days 3 --seed 1
}
