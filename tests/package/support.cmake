# What the scripts in this folder share. Each runs in an empty folder SCRATCH, and finds b2cu installed in PACKAGE.
cmake_minimum_required(VERSION 3.25)

set(here "${CMAKE_CURRENT_LIST_DIR}")
set(source "${SCRATCH}/a project")
set(binary "${SCRATCH}/its build")
if(NOT KEEP_SCRATCH)
    file(REMOVE_RECURSE "${SCRATCH}")
endif()
file(MAKE_DIRECTORY "${SCRATCH}")

# Ends the script, as a macro's return() does.
macro(skip_unless condition reason)
    if(NOT ${condition})
        message("Skipped: ${reason}.")
        return()
    endif()
endmacro()

# These two set `output`.
function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${SCRATCH}"
        RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "${ARGN}: ${status}\n${output}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(run_failing)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
        message(FATAL_ERROR "${ARGN} should have failed.\n${output}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

# CMake folds its messages, so any white space counts as one space.
function(expect pattern)
    string(REGEX REPLACE "[ \n]+" " " folded "${output}")
    if(NOT folded MATCHES "${pattern}")
        message(FATAL_ERROR "Expected '${pattern}' in:\n${output}")
    endif()
endfunction()

function(expect_no pattern)
    if(output MATCHES "${pattern}")
        message(FATAL_ERROR "Did not expect '${CMAKE_MATCH_0}' in:\n${output}")
    endif()
endfunction()

function(copy_project name)
    file(REMOVE_RECURSE "${source}")
    file(COPY "${here}/${name}/" DESTINATION "${source}")
endfunction()

function(edit path old new)
    file(READ "${source}/${path}" output)
    string(REPLACE "${old}" "${new}" edited "${output}")
    if(edited STREQUAL output)
        message(FATAL_ERROR "${path} does not hold '${old}'.")
    endif()
    file(WRITE "${source}/${path}" "${edited}")
endfunction()

function(hide_cuda)
    string(REPLACE ":" ";" folders "$ENV{PATH}")
    set(kept "")
    foreach(folder IN LISTS folders)
        if(NOT EXISTS "${folder}/nvcc" OR EXISTS "${folder}/sh")
            list(APPEND kept "${folder}")
        endif()
    endforeach()
    list(JOIN kept ":" path)
    set(ENV{PATH} "${path}")
endfunction()

# The options of every configuration, for DEVICE.
set(options --no-warn-unused-cli -Werror=dev "-DCMAKE_PREFIX_PATH=${PACKAGE}" -DB2CU_DEVICE=${DEVICE})
if(DEVICE STREQUAL "CUDA")
    list(APPEND options "-DCMAKE_CUDA_COMPILER=${NVCC}" -DCMAKE_CUDA_ARCHITECTURES=90)
else()
    hide_cuda()
endif()

macro(configure)
    run("${CMAKE_COMMAND}" -S "${source}" -B "${binary}" ${options} ${ARGN})
endmacro()

macro(build)
    run("${CMAKE_COMMAND}" --build "${binary}" ${ARGN})
endmacro()

# Copies first/, the smallest project, and fits it to DEVICE.
function(copy_first_project)
    copy_project(first)
    if(NOT DEVICE STREQUAL "CUDA")
        edit(CMakeLists.txt "C CUDA" "C CXX")
    endif()
endfunction()

# For CUDA, running is a test of its own, which is skipped where there is no GPU.
function(run_first_project)
    if(DEVICE STREQUAL "CPU")
        run("${binary}/app")
        expect("^332833500 $")
    endif()
endfunction()
