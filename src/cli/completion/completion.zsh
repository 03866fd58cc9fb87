#compdef pmuevt
# Completion of pmuevt for zsh. pmuevt itself works out the candidates.
_pmuevt() {
    local -a found
    local line="${words[1,CURRENT-1]} ${(Q)PREFIX}"
    found=(${(f)"$(${~words[1]} completions zsh -- $line 2>/dev/null)"})
    case $found[1] in
    :files) compset -P '--*='; _files ;;
    :commands) _command_names -e ;;
    *) _describe pmuevt found ;;
    esac
}
# The file works both from fpath and through `source`.
if [[ $funcstack[1] == _pmuevt ]]; then
    _pmuevt "$@"
else
    # A new .zshrc has not started zsh's completion system.
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef _pmuevt pmuevt
fi
