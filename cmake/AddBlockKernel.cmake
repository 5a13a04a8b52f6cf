# add_block_kernel(<target> <file>
#     [KERNEL name] [NAME prefix] [DEFINES name=value ...] [TYPES name=type ...] [DTYPE type] [GRID expression]
#     [NUM_WARPS n] [NUM_STAGES n] [INCLUDE_DIRECTORIES folder ...] [OPTIONS option ...] [DEVICE CUDA|CPU])
#
# Translates <file> to <target>.cu and <target>.h in the current binary folder, and makes a static library of them.
cmake_policy(VERSION 3.25)

set(B2CU_DEVICE CUDA CACHE STRING "Where the kernels of add_block_kernel() run by default: CUDA or CPU")
set_property(CACHE B2CU_DEVICE PROPERTY STRINGS CUDA CPU)

function(_b2cu_require_device target device)
    if(NOT device MATCHES "^(CUDA|CPU)$")
        message(FATAL_ERROR "add_block_kernel(${target}): the device must be CUDA or CPU, not '${device}'.")
    elseif(device MATCHES "CUDA" AND NOT CMAKE_CUDA_COMPILER_LOADED)
        message(FATAL_ERROR "add_block_kernel(${target}): call enable_language(CUDA) first. "
            "Without the CUDA toolkit, configure with -DB2CU_DEVICE=CPU.")
    elseif(device MATCHES "CPU" AND NOT CMAKE_CXX_COMPILER_LOADED)
        message(FATAL_ERROR "add_block_kernel(${target}): call enable_language(CXX) first. "
            "For the CPU, a kernel is compiled as C++.")
    endif()
endfunction()

# Sets `result` to the --arch option that matches CMAKE_CUDA_ARCHITECTURES. Only sm_90a changes the code.
function(_b2cu_architecture_option target result)
    set(option "")
    foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
        if(architecture MATCHES "^90a")
            set(option --arch sm_90a)
        elseif(architecture MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 LESS 75)
            message(WARNING "add_block_kernel(${target}): CMAKE_CUDA_ARCHITECTURES holds ${architecture}, "
                "but b2cu writes code for 75 and later. Set it to your GPU's number, or to 'native'.")
        endif()
    endforeach()
    set(${result} "${option}" PARENT_SCOPE)
endfunction()

function(add_block_kernel target source)
    cmake_parse_arguments(PARSE_ARGV 2 given ""
        "KERNEL;NAME;DTYPE;GRID;NUM_WARPS;NUM_STAGES;DEVICE" "DEFINES;TYPES;INCLUDE_DIRECTORIES;OPTIONS")
    if(DEFINED given_UNPARSED_ARGUMENTS)
        list(JOIN given_UNPARSED_ARGUMENTS " " words)
        message(FATAL_ERROR "add_block_kernel(${target}): unexpected arguments: ${words}")
    endif()
    # A list may be empty, as when it comes from a variable.
    list(REMOVE_ITEM given_KEYWORDS_MISSING_VALUES DEFINES TYPES INCLUDE_DIRECTORIES OPTIONS)
    if(given_KEYWORDS_MISSING_VALUES)
        list(JOIN given_KEYWORDS_MISSING_VALUES ", " words)
        message(FATAL_ERROR "add_block_kernel(${target}): no value follows ${words}.")
    endif()
    if(NOT DEFINED given_DEVICE)
        set(given_DEVICE "${B2CU_DEVICE}")
    endif()
    _b2cu_require_device(${target} "${given_DEVICE}")

    set(options "")
    if(given_DEVICE MATCHES "CUDA")
        _b2cu_architecture_option(${target} options)
    endif()
    foreach(keyword IN ITEMS KERNEL NAME DTYPE GRID NUM_WARPS NUM_STAGES)
        if(DEFINED given_${keyword})
            string(TOLOWER "--${keyword}" option)
            string(REPLACE "_" "-" option "${option}")
            list(APPEND options "${option}=${given_${keyword}}")
        endif()
    endforeach()
    list(TRANSFORM given_DEFINES PREPEND -D)
    list(TRANSFORM given_TYPES PREPEND -T)
    list(APPEND options ${given_DEFINES} ${given_TYPES})
    foreach(folder IN LISTS given_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        list(APPEND options "-I${folder}")
    endforeach()

    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}")
    add_custom_command(OUTPUT "${stem}.cu" "${stem}.h"
        COMMAND b2cu::b2cu ${options} ${given_OPTIONS}
            -o "${stem}.cu" --header "${stem}.h" --depfile "${stem}.d" "${source}"
        DEPENDS "${source}" b2cu::b2cu
        DEPFILE "${stem}.d"
        COMMENT "Translating ${target}.cu"
        VERBATIM)

    add_library(${target} STATIC "${stem}.cu" "${stem}.h")
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
    if(given_DEVICE MATCHES "CUDA")
        target_compile_features(${target} PRIVATE cuda_std_17)
        # The header includes cuda_runtime_api.h, which a caller's C compiler would not find by itself.
        target_include_directories(${target} SYSTEM INTERFACE
            "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
    else()
        set_source_files_properties("${stem}.cu" PROPERTIES LANGUAGE CXX)
        target_compile_features(${target} PRIVATE cxx_std_17)
        target_compile_options(${target} PRIVATE -Wno-unknown-pragmas -fno-strict-aliasing)
        target_link_libraries(${target} PUBLIC b2cu::cpu)
    endif()
endfunction()
