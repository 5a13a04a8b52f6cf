# Tests of the device helpers and of the CPU runtime. They do not use the translator.

# On the CPU only the plain chunks are compiled, since the stand-in headers supply the modelled ones.
set(plain_helpers "#pragma once\n")
foreach(topic IN ITEMS copy arithmetic spell print)
    set(header "${PROJECT_SOURCE_DIR}/runtime/device/${topic}.cuh")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
    file(READ "${header}" text)
    string(REPLACE "\n// helper:" "\n#endif\n#if 1 //" text "${text}")
    string(REPLACE "\n// modelled helper:" "\n#endif\n#if 0 //" text "${text}")
    string(APPEND plain_helpers "#if 0\n${text}#endif\n")
endforeach()
file(CONFIGURE OUTPUT plain_helpers.cuh CONTENT "@plain_helpers@" @ONLY)

add_library(runtime_test_options INTERFACE)
target_link_libraries(runtime_test_options INTERFACE b2cu::cpu)
target_include_directories(runtime_test_options INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_features(runtime_test_options INTERFACE cxx_std_17)
target_compile_options(runtime_test_options INTERFACE -O1 -Wno-unknown-pragmas -fno-strict-aliasing
    $<$<CXX_COMPILER_ID:Clang>:-Wno-unneeded-internal-declaration>)

set(helpers_passed "-\n100%s %d text\n.*\n0 kernels failed")

file(CONFIGURE OUTPUT helpers.cpp CONTENT "#include \"@CMAKE_CURRENT_SOURCE_DIR@/helpers.cu\"\n" @ONLY)
add_executable(runtime_helpers "${CMAKE_CURRENT_BINARY_DIR}/helpers.cpp")
target_link_libraries(runtime_helpers PRIVATE runtime_test_options)
foreach(seed IN ITEMS 0 7)
    add_test(NAME runtime/helpers/cpu_seed_${seed} COMMAND runtime_helpers)
    set_tests_properties(runtime/helpers/cpu_seed_${seed} PROPERTIES
        ENVIRONMENT B2CU_SEED=${seed} PASS_REGULAR_EXPRESSION "${helpers_passed}")
endforeach()

add_executable(runtime_strictness strictness.cpp)
target_link_libraries(runtime_strictness PRIVATE runtime_test_options)
add_test(NAME runtime/strictness COMMAND runtime_strictness)

foreach(name IN ITEMS races clusters)
    add_executable(runtime_${name} ${name}.cpp)
    target_link_libraries(runtime_${name} PRIVATE runtime_test_options)
    target_compile_definitions(runtime_${name} PRIVATE B2CU_CHECK_SHARED)
    target_compile_options(runtime_${name} PRIVATE -Wp,-fsanitize=thread)
    foreach(seed IN ITEMS 0 7)
        add_test(NAME runtime/${name}/seed_${seed} COMMAND runtime_${name})
        set_tests_properties(runtime/${name}/seed_${seed} PROPERTIES ENVIRONMENT B2CU_SEED=${seed})
    endforeach()
endforeach()

file(CONFIGURE OUTPUT hopper.cpp CONTENT "#include \"@CMAKE_CURRENT_SOURCE_DIR@/hopper.cu\"\n" @ONLY)
add_executable(runtime_hopper "${CMAKE_CURRENT_BINARY_DIR}/hopper.cpp")
target_link_libraries(runtime_hopper PRIVATE runtime_test_options)
foreach(seed IN ITEMS 0 7)
    add_test(NAME runtime/hopper/cpu_seed_${seed} COMMAND runtime_hopper)
    set_tests_properties(runtime/hopper/cpu_seed_${seed} PROPERTIES ENVIRONMENT "B2CU_SEED=${seed};B2CU_NO_HOPPER=0")
endforeach()

add_executable(runtime_hopper_strictness hopper_strictness.cpp)
target_link_libraries(runtime_hopper_strictness PRIVATE runtime_test_options)
add_test(NAME runtime/hopper_strictness COMMAND runtime_hopper_strictness)

foreach(number IN ITEMS 1 2)
    add_library(runtime_module_${number} MODULE module.cpp)
    target_compile_definitions(runtime_module_${number} PRIVATE NUMBER=${number})
    target_link_libraries(runtime_module_${number} PRIVATE runtime_test_options)
endforeach()
add_executable(runtime_c_program c_program.c)
set_target_properties(runtime_c_program PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(runtime_c_program PRIVATE -pedantic)
target_link_libraries(runtime_c_program PRIVATE b2cu::cpu ${CMAKE_DL_LIBS})
add_test(NAME runtime/c_program
    COMMAND runtime_c_program $<TARGET_FILE:runtime_module_1> $<TARGET_FILE:runtime_module_2>)

add_executable(runtime_engine_calls engine_calls.c)
target_link_libraries(runtime_engine_calls PRIVATE b2cu::cpu)
foreach(check IN ITEMS 0 1)
    add_test(NAME runtime/engine_calls/check_${check} COMMAND runtime_engine_calls)
    set_tests_properties(runtime/engine_calls/check_${check} PROPERTIES ENVIRONMENT B2CU_CHECK=${check})
endforeach()

# Any GPU can run the PTX of an older one, so compute_75 tests the fallbacks and compute_89 the instructions.
find_program(B2CU_NVCC nvcc HINTS /usr/local/cuda/bin)
foreach(architecture IN ITEMS 75 89)
    set(name runtime/helpers/compute_${architecture})
    if(NOT B2CU_NVCC)
        add_test(NAME ${name}/nvcc COMMAND "${CMAKE_COMMAND}" -E echo "skipped: there is no nvcc")
        set_tests_properties(${name}/nvcc PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
        continue()
    endif()
    set(program "${CMAKE_CURRENT_BINARY_DIR}/helpers_${architecture}")
    add_test(NAME ${name}/nvcc COMMAND "${B2CU_NVCC}" -std=c++17 -arch=sm_${architecture} -Werror all-warnings
        "${CMAKE_CURRENT_SOURCE_DIR}/helpers.cu" -o "${program}")
    add_test(NAME ${name}/gpu COMMAND "${program}")
    set_tests_properties(${name}/nvcc PROPERTIES FIXTURES_SETUP helpers_${architecture})
    # Only a GPU that is absent or too old is a reason to skip.
    set_tests_properties(${name}/gpu PROPERTIES FIXTURES_REQUIRED helpers_${architecture}
        PASS_REGULAR_EXPRESSION "${helpers_passed}" SKIP_REGULAR_EXPRESSION "skipped: |cudaErrorNoKernelImageForDevice")
endforeach()

# The second target makes stubs, which must compile without warnings and make any other GPU skip the test.
if(B2CU_NVCC)
    set(program "${CMAKE_CURRENT_BINARY_DIR}/hopper_90a")
    add_test(NAME runtime/hopper/nvcc COMMAND "${B2CU_NVCC}" -std=c++17 -gencode=arch=compute_90a,code=sm_90a
        -gencode=arch=compute_75,code=compute_75 -Werror all-warnings "${CMAKE_CURRENT_SOURCE_DIR}/hopper.cu"
        -o "${program}")
    add_test(NAME runtime/hopper/gpu COMMAND "${program}")
    set_tests_properties(runtime/hopper/nvcc PROPERTIES FIXTURES_SETUP hopper)
    set_tests_properties(runtime/hopper/gpu PROPERTIES FIXTURES_REQUIRED hopper SKIP_RETURN_CODE 77)
else()
    add_test(NAME runtime/hopper/nvcc COMMAND "${CMAKE_COMMAND}" -E echo "skipped: there is no nvcc")
    set_tests_properties(runtime/hopper/nvcc PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()
