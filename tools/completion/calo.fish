# Completion for Calotype's tools, which read what fits from their parameter tables.

function __calo_complete
    set -l earlier (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' $HOME -- $earlier[1])
    command -q $program; and $program --complete $earlier[2..] "$typed" 2>/dev/null
end

for program in @PROGRAMS@
    complete --command $program --erase
    complete --command $program --no-files --arguments '(__calo_complete)[2..]'
    complete --command $program --force-files --condition 'contains files (__calo_complete)[1]'
end
