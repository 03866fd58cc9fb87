# Completion of pmuevt for fish. pmuevt itself works out the candidates.
function __pmuevt_complete
    set -l program (string replace -r '^~' $HOME -- (commandline -opc)[1])
    set -l found ($program completions fish -- (commandline -pc | string collect) 2>/dev/null)
    switch "$found[1]"
        case :files
            set -l option (string match -r -- '^--[^=]*=' (commandline -ct); or echo)
            string join \n -- $option(__fish_complete_path (string replace -r -- '^--[^=]*=' '' (commandline -ct)))
        case :commands
            __fish_complete_command
        case '*'
            string join \n -- $found
    end
end
complete -c pmuevt -f -a '(__pmuevt_complete)'
