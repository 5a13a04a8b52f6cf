function(add_barrier_test name example)
    add_test(NAME barriers/${name}
        COMMAND "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}"
            sh "${CMAKE_CURRENT_SOURCE_DIR}/omit_each.sh" $<TARGET_FILE:b2cu>
            "${PROJECT_SOURCE_DIR}/examples/${example}/${example}.blk" "${CMAKE_CURRENT_BINARY_DIR}/${name}" ${ARGN})
    set_tests_properties(barriers/${name} PROPERTIES LABELS cpu TIMEOUT 300)
endfunction()

add_barrier_test(softmax softmax)
add_barrier_test(layer_norm layer_norm)
add_barrier_test(puzzles puzzles)
add_barrier_test(transformer transformer)
# The barrier after the loop matters when the last trip uses the ring's first stage. With five trips, two stages do that.
add_barrier_test(matmul matmul --num-stages 2)
