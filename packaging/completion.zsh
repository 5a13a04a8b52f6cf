#compdef b2cu
# Completion of b2cu for Zsh. Commands and options come from its help text, so they are never out of date.
setopt local_options extended_glob

local help line spelling action
local -a names options match mbegin mend
help=$(_call_program options $words[1] --help 2>/dev/null)
for line in ${(f)help}; do
    [[ $line == (#b)(Usage:|' '#)' b2cu '([a-z]##)* && $line != '  b2cu'* ]] && names+=$match[2]
done

for line in ${(f)help}; do
    [[ $line == (#b)'  '(-[^' ,']##(', -'[^' ']##|))(' '([^' ']##)|)'  '' '#(*) ]] || continue
    case $match[4] in
    '') action= ;;
    FILE) action=':file:_files' ;;
    DIR) action=':folder:_files -/' ;;
    *'|'*) action=":value:(${match[4]//|/ })" ;;
    *) action=":${match[4]//:/\\:}: " ;;
    esac
    for spelling in ${(s:, :)match[1]}; do
        options+="*${spelling}[${${match[5]//\[/\\[}//\]/\\]}]$action"
    done
done

_arguments -S ${(u)options} "1: : _alternative 'commands:command:($names)' 'files:file:_files'" '*:file:_files'
