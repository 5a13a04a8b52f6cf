# cmake -DB2CU=<translator> -DNAME=<test> -DSCRATCH=<folder> [-DREWRITE=ON] -P compare.cmake
#
# Translates NAME.blk with the options on its `# args:` line. The input says what kind of result it must have, so that
# rewriting cannot turn an error into a success or the reverse:
#
#     error_*.blk          exit status 1 and no output; NAME.err holds standard error
#     --dump-after         NAME.ir holds the output
#     --header -           NAME.header holds the output
#     anything else        NAME.cu holds the output
#
# A translation that succeeds must be silent unless it is called warning_*, and then NAME.err holds standard error.
cmake_minimum_required(VERSION 3.25)

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/${NAME}.blk" line REGEX "^# args:" LIMIT_COUNT 1)
string(REGEX REPLACE "^# args:" "" line "${line}")
separate_arguments(options UNIX_COMMAND "${line}")

set(wanted_status 0)
if(NAME MATCHES "^error_")
    set(wanted_status 1)
    set(suffix err)
elseif(NAME MATCHES "^warning_")
    set(suffix err)
elseif(line MATCHES "--dump-after")
    set(suffix ir)
elseif(line MATCHES "--header -")
    set(suffix header)
    list(APPEND options -o "${SCRATCH}/${NAME}.cu")
else()
    set(suffix cu)
endif()

execute_process(COMMAND "${B2CU}" ${NAME}.blk ${options} WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
if(NOT status STREQUAL wanted_status)
    message(FATAL_ERROR "${NAME}: the exit status is ${status}, not ${wanted_status}.\n${errors}")
elseif(status EQUAL 1 AND NOT output STREQUAL "")
    message(FATAL_ERROR "${NAME}: there is output in spite of the error.")
elseif(suffix STREQUAL "err" AND NOT errors MATCHES "(${NAME}\\.blk|<command line>):[0-9]+:[0-9]+: (error|warning): ")
    message(FATAL_ERROR "${NAME}: no diagnostic has a place in the source.\n${errors}")
elseif(suffix STREQUAL "err")
    set(output "${errors}")
elseif(NOT errors STREQUAL "")
    message(FATAL_ERROR "${NAME}: there are diagnostics.\n${errors}")
endif()

set(expected_file "${CMAKE_CURRENT_LIST_DIR}/${NAME}.${suffix}")
if(REWRITE)
    file(WRITE "${expected_file}" "${output}")
endif()
file(READ "${expected_file}" expected)
if(NOT output STREQUAL expected)
    file(WRITE "${SCRATCH}/${NAME}.actual" "${output}")
    execute_process(COMMAND diff -u "${expected_file}" "${SCRATCH}/${NAME}.actual")
    message(FATAL_ERROR "${NAME}.${suffix} differs. If that is intended, build the target 'goldens'.")
endif()
