# Completes thimble's subcommands and options in bash. The options are read from --help, so they are always current.
_thimble() {
    local word=${COMP_WORDS[COMP_CWORD]} subcommands="cc c++ opt llc as dis report" subcommand=
    COMPREPLY=()
    if [[ $word == -* ]]; then
        [[ " $subcommands " == *" ${COMP_WORDS[1]} "* ]] && subcommand=${COMP_WORDS[1]}
        local options
        options=$("$1" $subcommand --help | grep -oP '(?<= )--?[A-Za-z][-\w]*=?')
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
        [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$subcommands" -f -- "$word")
    fi
}
complete -o default -F _thimble thimble
