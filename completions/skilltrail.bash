# shellcheck shell=bash
# Completion for skilltrail(1), which is asked what fits.

# usage: _skilltrail_split TEXT
# Sets words to its words without their quotes, and quote to one left open.
# Nothing is expanded. COMP_WORDS will not do: it also breaks at = and @.
_skilltrail_split() {
	local i c word='' begun=''
	words=() quote=''
	for ((i = 0; i < ${#1}; i++)); do
		c=${1:i:1}
		if [[ $c == "$quote" ]]; then
			quote=''
		elif [[ $c == \\ && (-z $quote || ($quote == \" && ${1:i+1:1} == [\\\"\$\`])) ]]; then
			i=$((i + 1))
			word+=${1:i:1} begun=1
		elif [[ -z $quote && $c == [\'\"] ]]; then
			quote=$c begun=1
		elif [[ -z $quote && $c == [[:space:]] ]]; then
			[[ -z $begun ]] || words+=("$word")
			word='' begun=''
		else
			word+=$c begun=1
		fi
	done
	words+=("$word")
}

_skilltrail() {
	local line=${COMP_LINE:0:COMP_POINT} words quote kept answer word
	# Readline replaces only $2, which is the end of the word.
	_skilltrail_split "${line%"$2"}"
	kept=${words[-1]}
	_skilltrail_split "$line"
	mapfile -t answer < <("${words[0]/#\~\//$HOME/}" complete -- "${words[@]:1}" 2>/dev/null)
	COMPREPLY=()
	[[ ${answer[0]-} != files ]] || compopt -o default
	for word in "${answer[@]:1}"; do
		word=${word%%$'\t'*}
		word=${word#"$kept"}
		case $quote in
		\') word=${word//\'/\'\\\'\'} ;;
		\")
			word=${word//[\\]/\\\\} word=${word//\"/\\\"}
			word=${word//\$/\\\$} word=${word//\`/\\\`}
			word=${word//!/\"\\!\"}
			;;
		*) [[ -z $word ]] || printf -v word %q "$word" ;;
		esac
		# Readline closes the quote, unless the word seems to end with it.
		[[ -z $quote || $word != *"$quote" ]] || word+=$quote
		COMPREPLY+=("$word")
	done
}

complete -F _skilltrail skilltrail
