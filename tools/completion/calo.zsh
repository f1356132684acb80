#compdef @PROGRAMS@
# Completion for Calotype's tools, which read what fits from their parameter tables.

local -a lines fitting
local result=1
lines=("${(@f)$(${(Q)words[1]/#\~/$HOME} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

# _describe wants "word:meaning", and lists values better without their "--option=".
fitting=("${(@)${(@)${(@)lines[2,-1]}%$'\t'}/$'\t'/:}")
if compset -P 1 '--[^=]##='; then
    fitting=("${(@)fitting#*=}")
fi
_describe value fitting && result=0
[[ $lines[1] == files ]] && _files && result=0
return result
