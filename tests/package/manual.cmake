# The installed man page and completion know every option of --help.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")
find_program(bash bash)
skip_unless(bash "there is no bash")

# Sets `output` to what Bash offers for the last of the words.
function(complete)
    file(WRITE "${SCRATCH}/complete.bash" [[
        . "$1/share/bash-completion/completions/b2cu"
        COMP_WORDS=("$1/bin/b2cu" "${@:2}") COMP_CWORD=$(($# - 1))
        _b2cu "${COMP_WORDS[0]}" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo " ${COMPREPLY[*]} "
    ]])
    run("${bash}" "${SCRATCH}/complete.bash" "${PACKAGE}" ${ARGN})
    set(output "${output}" PARENT_SCOPE)
endfunction()

run("${PACKAGE}/bin/b2cu" --help)
expect(" --kernel ")
string(REGEX MATCHALL "\n  (-[a-zA-Z], )?--?[a-zA-Z-]+" lines "${output}")
string(REGEX MATCHALL "--?[a-zA-Z-]+" spellings "${lines}")

complete(-)
foreach(spelling IN LISTS spellings)
    expect(" ${spelling} ")
endforeach()
complete(add.blk --num-)
expect("^ --num-stages --num-warps $")
complete(ru)
expect("^ run $")
complete(run add.blk --device g)
expect("^ gpu $")
complete(--name -)
expect("^ $")

file(READ "${PACKAGE}/share/man/man1/b2cu.1" output)
string(REPLACE "\\-" "-" output "${output}")
foreach(spelling IN LISTS spellings)
    expect("\\.TP \\\\fB(-., )?${spelling}[ ,\\]")
endforeach()
