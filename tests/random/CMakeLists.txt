file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(random_programs ${sources} ../kernels/elements.c)
target_link_libraries(random_programs PRIVATE b2cu_translator ${CMAKE_DL_LIBS})

function(add_random_test name)
    add_test(NAME random/${name} COMMAND random_programs --b2cu $<TARGET_FILE:b2cu>
        --folder "${CMAKE_CURRENT_BINARY_DIR}/${name}" --compiler "${CMAKE_CXX_COMPILER}" ${ARGN})
    set_tests_properties(random/${name} PROPERTIES LABELS cpu TIMEOUT 900)
endfunction()

add_random_test(programs --count 25)
