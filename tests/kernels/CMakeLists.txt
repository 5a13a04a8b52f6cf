# Every NAME.blk here, with its NAME.c, is a test. Each is translated and compiled when it runs, not in the build, so
# that a fault in the translator fails the tests that meet it and no others.
set(also_plain memory indices reductions ordering overflow aliases dot_loops tutorials)
set(also_first_level reductions scans) # they go through shared memory there
set(also_hopper "") # and those with a comment `# hopper has:` or `# hopper lacks:`
set(also_oldest_gpu atomics floats dot_forms) # their helpers have fallbacks for sm_75
set(only_gpu assembly)
set(trapping_overflow overflow dot_corners) # a compiler may happen to wrap what C leaves undefined

find_program(B2CU_NVCC nvcc HINTS /usr/local/cuda/bin)
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
set(architecture sm_90)
if(present MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture sm_${CMAKE_MATCH_1}${CMAKE_MATCH_2})
endif()
set(B2CU_TEST_ARCHITECTURE ${architecture} CACHE STRING "What nvcc compiles the kernel tests for, such as sm_90a")

set(check "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "NVCC=${B2CU_NVCC}"
    sh "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" $<TARGET_FILE:b2cu::b2cu>)

function(add_cpu_test name source)
    add_test(NAME ${name} COMMAND ${check} "${source}" "${CMAKE_CURRENT_BINARY_DIR}/${name}" cpu ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS cpu TIMEOUT 300)
    cmake_path(GET source STEM stem)
    if(stem IN_LIST trapping_overflow)
        set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION
            "CXXFLAGS=string_append: -fsanitize=signed-integer-overflow -fno-sanitize-recover")
    endif()
endfunction()

# Adds NAME/nvcc, which builds the program, and NAME/gpu, which runs it.
function(add_gpu_tests name source architecture)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}/gpu")
    if(B2CU_NVCC)
        add_test(NAME ${name}/nvcc COMMAND ${check} "${source}" "${folder}" ${architecture} ${ARGN})
        add_test(NAME ${name}/gpu COMMAND "${folder}/program")
    else()
        add_test(NAME ${name}/nvcc COMMAND sh -c "echo 'Skipped: there is no nvcc.'; exit 77")
        add_test(NAME ${name}/gpu COMMAND sh -c "echo 'Skipped: there is no nvcc.'; exit 77")
    endif()
    set_tests_properties(${name}/nvcc PROPERTIES LABELS nvcc FIXTURES_SETUP ${name} SKIP_RETURN_CODE 77 TIMEOUT 300)
    set_tests_properties(${name}/gpu PROPERTIES LABELS gpu FIXTURES_REQUIRED ${name} SKIP_RETURN_CODE 77 TIMEOUT 60)
endfunction()

# Adds NAME/text/WAY for each way that the file's comments speak of. A file that speaks of Hopper also runs that way.
function(add_text_tests name source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    foreach(way IN ITEMS portable plain hopper)
        file(STRINGS "${source}" lines REGEX "^# ([a-z]+, )*${way}(, [a-z]+)* (has|lacks):")
        if(lines)
            add_test(NAME kernels/${name}/text/${way}
                COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/expect.sh" $<TARGET_FILE:b2cu::b2cu> "${source}" ${way})
        endif()
        if(lines AND way STREQUAL hopper)
            set(also_hopper ${also_hopper} ${name} PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.blk)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_text_tests(${name} "${source}")
    add_gpu_tests(kernels/${name} "${source}" ${B2CU_TEST_ARCHITECTURE})
    if(name IN_LIST also_oldest_gpu)
        add_gpu_tests(kernels/${name}/sm_75 "${source}" sm_75)
    endif()
    if(name IN_LIST also_hopper AND NOT B2CU_TEST_ARCHITECTURE STREQUAL sm_90a)
        add_gpu_tests(kernels/${name}/sm_90a "${source}" sm_90a)
    endif()
    if(TARGET b2cu::cpu AND NOT name IN_LIST only_gpu)
        add_cpu_test(kernels/${name}/cpu "${source}")
        if(name IN_LIST also_plain)
            add_cpu_test(kernels/${name}/plain "${source}" --plain)
        endif()
        if(name IN_LIST also_first_level)
            add_cpu_test(kernels/${name}/level_1 "${source}" --level 1)
        endif()
        if(name IN_LIST also_hopper)
            add_cpu_test(kernels/${name}/hopper "${source}" --arch sm_90a)
        endif()
    endif()
endforeach()

# The examples run on the CPU from their own CMakeLists.txt.
file(GLOB sources CONFIGURE_DEPENDS ../../examples/*/*.blk)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    cmake_path(REPLACE_EXTENSION source .c OUTPUT_VARIABLE program)
    if(EXISTS "${program}")
        add_gpu_tests(examples/${name} "${source}" ${B2CU_TEST_ARCHITECTURE})
    endif()
endforeach()

# The example's arrays are aligned, so every level must serve them. The last one runs only on Hopper.
set(source "${CMAKE_CURRENT_SOURCE_DIR}/../../examples/matmul/matmul.blk")
foreach(level RANGE 1 6)
    if(TARGET b2cu::cpu)
        add_cpu_test(examples/matmul/level_${level}/cpu "${source}" --level ${level})
    endif()
    # Where no GPU could run them, compiling the first and the last is enough.
    if(level EQUAL 1 OR (present AND level LESS 6))
        add_gpu_tests(examples/matmul/level_${level} "${source}" ${B2CU_TEST_ARCHITECTURE} --level ${level})
    elseif(level EQUAL 6 AND B2CU_TEST_ARCHITECTURE MATCHES "^sm_90a?$")
        add_gpu_tests(examples/matmul/level_${level} "${source}" sm_90a --level ${level})
    endif()
endforeach()

if(TARGET b2cu::cpu)
    add_executable(harness_test harness_test.c harness.c elements.c)
    target_compile_definitions(harness_test PRIVATE _XOPEN_SOURCE=700)
    target_link_libraries(harness_test PRIVATE b2cu::cpu m)
    add_test(NAME kernels/harness COMMAND harness_test)

    file(GLOB sources CONFIGURE_DEPENDS *.blk)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        if(name IN_LIST only_gpu)
            add_compile_command(${name}.c kernels/${name}/gpu)
        else()
            add_compile_command(${name}.c kernels/${name}/cpu)
        endif()
    endforeach()
endif()
