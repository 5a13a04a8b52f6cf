# add_block_kernel(<target> <file>
#     [KERNEL name | FUNCTION name] [NAME prefix] [DEFINES name=value ...] [TYPES name=type ...] [DTYPE type]
#     [GRID expression] [NUM_WARPS n] [NUM_STAGES n] [CHOOSE name=values ...] [FREE name ...]
#     [REQUIRE condition ...] [ARGS name=type ...] [TUNING file] [INCLUDE_DIRECTORIES folder ...]
#     [OPTIONS option ...] [PARTS n] [DEVICE CUDA|CPU])
#
# Translates <file> to <target>.cu and <target>.h in the current binary folder, and makes a static library of them.
# Several instances or cases go to <target>.1.cu, <target>.2.cu and so on.
# A generator of several configurations gets them in a folder for each, since the options may differ.
cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Clashes.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Expressions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Parts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Translator.cmake")

set(B2CU_DEVICE CUDA CACHE STRING "Where the kernels of add_block_kernel() run by default: CUDA or CPU")
set_property(CACHE B2CU_DEVICE PROPERTY STRINGS CUDA CPU)

function(_b2cu_require_device target device)
    if(device STREQUAL "CUDA")
        if(NOT CMAKE_CUDA_COMPILER_LOADED)
            message(FATAL_ERROR "add_block_kernel(${target}): call enable_language(CUDA) first. "
                "Without the CUDA toolkit, configure with -DB2CU_DEVICE=CPU.")
        endif()
    elseif(device STREQUAL "CPU")
        if(NOT CMAKE_CXX_COMPILER_LOADED)
            message(FATAL_ERROR "add_block_kernel(${target}): call enable_language(CXX) first. "
                "For the CPU, a kernel is compiled as C++.")
        endif()
        get_target_property(platform b2cu::cpu B2CU_PLATFORM)
        if(CMAKE_CROSSCOMPILING AND NOT platform STREQUAL "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
            message(FATAL_ERROR "add_block_kernel(${target}): this package's CPU runtime is for ${platform}. "
                "To cross-compile the runtime too, use FetchContent or add_subdirectory in place of find_package.")
        endif()
    else()
        message(FATAL_ERROR "add_block_kernel(${target}): the device must be CUDA or CPU, not '${device}'.")
    endif()
endfunction()

# Checks each of the values that follow. One with a generator expression is known only when the translator gets it.
function(_b2cu_require_form target keyword pattern description)
    foreach(value IN LISTS ARGN)
        if(NOT value MATCHES "^(${pattern})$" AND NOT value MATCHES "\\$<")
            message(FATAL_ERROR "add_block_kernel(${target}): ${keyword} takes ${description}, not '${value}'.")
        endif()
    endforeach()
endfunction()

# A translator that is already built judges the options itself. It finds wrong usage, status 2, before it looks for
# its input, which is not there.
function(_b2cu_try_options target translator)
    set(options ${ARGN})
    if(options MATCHES "\\$<")
        set(options "")
    endif()
    set(nowhere "${CMAKE_CURRENT_BINARY_DIR}/${target}.absent")
    execute_process(COMMAND "${translator}" ${options} -o "${nowhere}/cu" --header "${nowhere}/h" "${nowhere}/blk"
        RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE message)
    if(NOT message MATCHES "^b2cu: error: ([^\n]*)")
        message(FATAL_ERROR "add_block_kernel(${target}): cannot run ${translator} (${status}). "
            "When cross-compiling, set B2CU_EXECUTABLE to a b2cu for the build machine.")
    elseif(status EQUAL 2)
        message(FATAL_ERROR "add_block_kernel(${target}): ${CMAKE_MATCH_1}")
    endif()
endfunction()

# For a command that leaves its output alone when it can. Ninja prints the command if there is no comment, and Make would
# print a comment in every build.
function(_b2cu_quiet_comment result text)
    if(NOT CMAKE_GENERATOR MATCHES "Ninja")
        set(text "")
    endif()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

# The translator writes into a folder of its own, and a file is copied from there only if its text has changed. So an
# edit to a kernel's body does not compile the header's users again.
function(_b2cu_add_translation target source destination parts)
    _b2cu_find_translator(translator dependencies path)
    if(path)
        _b2cu_try_options(${target} "${path}" ${ARGN})
    endif()
    set(folder "${destination}/${target}.b2cu")
    set(stem "${folder}/${target}")
    set(architecture "$<TARGET_PROPERTY:${target},B2CU_ARCHITECTURE>")
    # For Make, CMake adds each new depfile to its record of the old ones, and an import that has been removed would
    # keep the output out of date for ever. Without that record it reads the depfiles afresh.
    set(record "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/compiler_depend.internal")
    _b2cu_source_endings(endings ${parts})
    list(TRANSFORM endings PREPEND "${stem}." OUTPUT_VARIABLE byproducts)
    set(stamp "${stem}.cu")
    set(split "")
    if(parts GREATER 1)
        set(stamp "${stem}.parts")
        set(split --parts=${parts})
    endif()
    list(REMOVE_ITEM byproducts "${stamp}")
    add_custom_command(OUTPUT "${stamp}" BYPRODUCTS "${stem}.h" ${byproducts}
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND "${translator}" "$<$<BOOL:${architecture}>:--arch=${architecture}>" ${ARGN} ${split}
            -o "${stem}.cu" --header "${stem}.h" --depfile "${stem}.d" "${source}"
        COMMAND "${CMAKE_COMMAND}" -E rm -f "${record}"
        DEPENDS "${source}" ${dependencies}
        DEPFILE "${stem}.d"
        COMMENT "Translating ${target}.cu"
        VERBATIM COMMAND_EXPAND_LISTS)
    foreach(extension IN LISTS endings ITEMS h)
        set(output "${destination}/${target}.${extension}")
        _b2cu_quiet_comment(comment "Updating ${target}.${extension} if it changed")
        add_custom_command(OUTPUT "${output}"
            COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${stem}.${extension}" "${output}"
            DEPENDS "${stamp}"
            COMMENT "${comment}"
            VERBATIM)
    endforeach()
endfunction()

# A source's properties are set by its path, which may hold $<CONFIG>.
function(_b2cu_compile_as_cxx)
    foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES ITEMS "")
        string(REPLACE "$<CONFIG>" "${configuration}" sources "${ARGN}")
        set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
    endforeach()
endfunction()

function(_b2cu_add_library target device destination parts)
    set(stem "${destination}/${target}")
    _b2cu_source_endings(sources ${parts})
    list(TRANSFORM sources PREPEND "${stem}.")
    add_library(${target} STATIC ${sources} "${stem}.h")
    _b2cu_claim_names(${target} "${stem}.h" claims)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON PUBLIC_HEADER "${stem}.h")
    set(folders "${destination}" "${CMAKE_CURRENT_BINARY_DIR}")
    list(REMOVE_DUPLICATES folders)
    foreach(folder IN LISTS folders)
        target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    endforeach()
    if(device STREQUAL "CUDA")
        # Relocatable code has no Hopper kernels, since ptxas ignores setmaxnreg there. No kernel calls out of its file.
        set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF B2CU_LANGUAGE CUDA)
        target_compile_features(${target} PRIVATE cuda_std_17)
        # The header includes cuda_runtime_api.h, which a caller's C compiler would not find by itself.
        target_include_directories(${target} SYSTEM INTERFACE
            "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
        target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:CUDA::toolkit>>")
        # A kernel's variants are much alike, so their machine code shrinks several times.
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xfatbin=-compress-all>")
        cmake_language(EVAL CODE "cmake_language(DEFER CALL _b2cu_settle_architectures [[${target}]])")
    else()
        _b2cu_compile_as_cxx(${sources} "${claims}")
        set_target_properties(${target} PROPERTIES B2CU_LANGUAGE CXX)
        target_compile_features(${target} PRIVATE cxx_std_17)
        target_compile_options(${target} PRIVATE -Wno-unknown-pragmas -fno-strict-aliasing)
        target_link_libraries(${target} PUBLIC b2cu::cpu)
        # B2CU_CHECK finds the source line in the line tables. -g1 must not take the place of a fuller -g.
        get_directory_property(options COMPILE_OPTIONS)
        if(NOT " ${CMAKE_CXX_FLAGS};${options}" MATCHES "[ ;:]-g")
            target_compile_options(${target} PRIVATE "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>")
        endif()
    endif()
endfunction()

function(_b2cu_require_source target source)
    get_source_file_property(is_generated "${source}" GENERATED)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${source}" may_be_generated)
    if(IS_DIRECTORY "${source}" OR NOT (EXISTS "${source}" OR is_generated OR may_be_generated))
        message(FATAL_ERROR "add_block_kernel(${target}): there is no file ${source}")
    endif()
endfunction()

function(add_block_kernel target source)
    set(single_keywords KERNEL FUNCTION NAME DTYPE GRID NUM_WARPS NUM_STAGES)
    set(list_keywords DEFINES TYPES CHOOSE FREE REQUIRE ARGS INCLUDE_DIRECTORIES OPTIONS)
    cmake_parse_arguments(PARSE_ARGV 2 given "" "${single_keywords};TUNING;PARTS;DEVICE" "${list_keywords}")
    if(DEFINED given_UNPARSED_ARGUMENTS)
        list(JOIN given_UNPARSED_ARGUMENTS " " words)
        message(FATAL_ERROR "add_block_kernel(${target}): unexpected arguments: ${words}")
    endif()
    foreach(keyword IN LISTS list_keywords)
        _b2cu_join_expressions(given_${keyword})
    endforeach()
    # A list may be empty, as when it comes from a variable.
    list(REMOVE_ITEM given_KEYWORDS_MISSING_VALUES ${list_keywords})
    if(given_KEYWORDS_MISSING_VALUES)
        list(JOIN given_KEYWORDS_MISSING_VALUES ", " words)
        message(FATAL_ERROR "add_block_kernel(${target}): no value follows ${words}.")
    endif()
    set(type "[A-Za-z][A-Za-z0-9_.]*")
    _b2cu_require_form(${target} NAME "[A-Za-z_][A-Za-z0-9_]*" "a C identifier" ${given_NAME})
    _b2cu_require_form(${target} DEFINES "[^-=][^=]*=.+" "items such as BLOCK=1024" ${given_DEFINES})
    # What has brackets, such as a tuple or a descriptor, is left to the translator.
    set(typed "[^-=][^=]*=(\\*?${type}(:16)?|.*[(<,].*|.*\\[.*\\])")
    _b2cu_require_form(${target} TYPES "${typed}" "items such as x_ptr=*fp16" ${given_TYPES})
    _b2cu_require_form(${target} CHOOSE "[^-=][^=]*=.+" "items such as HEAD_SIZE=64,128" ${given_CHOOSE})
    _b2cu_require_form(${target} ARGS "[^-=][^=]*=${type}" "items such as batch=i32" ${given_ARGS})
    _b2cu_require_form(${target} PARTS "[1-9][0-9]?[0-9]?" "a number from 1 to 999" ${given_PARTS})
    _b2cu_require_form(${target} DTYPE "${type}" "an element type such as fp16" ${given_DTYPE})
    _b2cu_require_form(${target} NUM_WARPS "1|2|4|8|16|32" "1, 2, 4, 8, 16 or 32" ${given_NUM_WARPS})
    _b2cu_require_form(${target} NUM_STAGES "[0-9]+" "a number" ${given_NUM_STAGES})
    if(NOT DEFINED given_DEVICE)
        set(given_DEVICE "${B2CU_DEVICE}")
    endif()
    _b2cu_require_device(${target} "${given_DEVICE}")

    set(options "")
    foreach(keyword IN LISTS single_keywords)
        if(DEFINED given_${keyword})
            string(TOLOWER "--${keyword}" option)
            string(REPLACE "_" "-" option "${option}")
            list(APPEND options "${option}=${given_${keyword}}")
        endif()
    endforeach()
    _b2cu_append_settings(options -D ${given_DEFINES})
    _b2cu_append_settings(options -T ${given_TYPES})
    _b2cu_append_settings(options --choose= ${given_CHOOSE})
    _b2cu_append_settings(options --free= ${given_FREE})
    _b2cu_append_settings(options --require= ${given_REQUIRE})
    _b2cu_append_settings(options --arg= ${given_ARGS})
    if(DEFINED given_TUNING)
        if(NOT given_TUNING MATCHES "^\\$<")
            cmake_path(ABSOLUTE_PATH given_TUNING NORMALIZE)
        endif()
        list(APPEND options "--tuning=${given_TUNING}")
    endif()
    _b2cu_append_folders(options ${given_INCLUDE_DIRECTORIES})

    set(destination "${CMAKE_CURRENT_BINARY_DIR}")
    get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(has_configurations)
        string(APPEND destination "/$<CONFIG>")
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    _b2cu_require_source(${target} "${source}")
    list(APPEND options ${given_OPTIONS})
    if(NOT DEFINED given_PARTS)
        _b2cu_estimate_parts(given_PARTS "${source}" "${options}" "${given_KERNEL}${given_FUNCTION}"
            "${given_NAME}")
    elseif(given_PARTS MATCHES "\\$<")
        message(FATAL_ERROR "add_block_kernel(${target}): PARTS cannot be a generator expression.")
    endif()
    _b2cu_add_translation(${target} "${source}" "${destination}" ${given_PARTS} ${options})
    _b2cu_add_library(${target} ${given_DEVICE} "${destination}" ${given_PARTS})
endfunction()
