# Completion for skilltrail(1), which is asked what fits.

function __skilltrail_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l word (string unescape -- "$typed")
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    command -q -- $program; or return
    set -l answer ($program complete -- $words[2..] "$word" 2>/dev/null)
    if test "$answer[1]" = files
        set -l flag (string match -r -- '^--[a-z-]+=' "$word")
        set answer files "$flag"(__fish_complete_path (string replace -- "$flag" '' "$word"))
    end
    string join \n -- $answer[2..]
end

complete -c skilltrail -f -a '(__skilltrail_complete)'
