# Writes OUTPUT, the man page: b2cu.1.in around the help text of the program B2CU, so that the two cannot differ.
cmake_minimum_required(VERSION 3.25)

# Sets `result` to what the program prints, escaped for roff. It starts with a line end, as does each later line.
function(ask result)
    execute_process(COMMAND "${B2CU}" ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "\n${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REPLACE "\n." "\n\\&." text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

set(usage_line "\n(Usage: |       )(b2cu[^\n]*)")

function(help_to_roff text result)
    string(REGEX REPLACE "^(${usage_line})+" "" text "${text}")
    string(REGEX REPLACE "\n   +" " " text "${text}")
    string(REPLACE "\nExit status: " "\n.SH EXIT STATUS\n" text "${text}")
    string(REPLACE "\nPasses: " "\n.SH PASSES\n" text "${text}")
    # A term and its meaning, two spaces apart; any other indented line is an example.
    string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(REGEX REPLACE "\n  ([^\n]*)" "\n.RS\n.EX\n\\1\n.EE\n.RE" text "${text}")
    string(REGEX REPLACE "\n\n+([^.\n][^\n]*):\n" "\n.SS \\1\n" text "${text}")
    string(REGEX REPLACE "\n\n+(\\.RS)" "\n.PP\n\\1" text "${text}")
    string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
    string(REGEX REPLACE "^\n\\.PP" "" text "${text}")
    string(STRIP "${text}" text)
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

ask(VERSION --version)
string(STRIP "${VERSION}" VERSION)
ask(help --help)
help_to_roff("${help}" DESCRIPTION)

string(REGEX MATCH "^(${usage_line})+" usage "${help}")
string(REGEX REPLACE "${usage_line}" "\n\\2" SYNOPSIS "${usage}")
string(STRIP "${SYNOPSIS}" SYNOPSIS)

file(READ "${CMAKE_CURRENT_LIST_DIR}/b2cu.1.in" page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE "${OUTPUT}" "${page}")
