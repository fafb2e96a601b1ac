#compdef skilltrail
# Completion for skilltrail(1), which is asked what fits.

local program=${${(Q)words[1]}/#\~\//$HOME/} line word
local -a answer found

answer=("${(@f)$($program complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
if [[ $answer[1] == files ]]; then
	compset -P '--[a-z-]##='
	_files
	return
fi
for line in "${(@)answer[2,-1]}"; do
	word=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
	[[ $line != *$'\t'* ]] || word+=:${line#*$'\t'}
	found+=("$word")
done
_describe skilltrail found
