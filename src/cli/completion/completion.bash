# shellcheck shell=bash
# Completion of pmuevt for bash. pmuevt itself works out the candidates.
_pmuevt() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" completions bash -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    case ${COMPREPLY[0]-} in
    :files) COMPREPLY=() && compopt -o default ;;
    :commands) mapfile -t COMPREPLY < <(compgen -c -- "$2") && compopt -o default ;;
    esac
}
complete -F _pmuevt pmuevt
