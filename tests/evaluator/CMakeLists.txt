add_test(NAME evaluator/constants COMMAND b2cu "${CMAKE_CURRENT_SOURCE_DIR}/constants.blk" --dump-after front)
add_test(NAME evaluator/refusals COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/refusals.sh" $<TARGET_FILE:b2cu>)

# Python itself vouches for what host.blk expects.
add_test(NAME evaluator/python_agrees COMMAND sh -c
    [[command -v python3 || { echo 'Skipped: there is no Python.'; exit 77; }; python3 "$0"]]
    "${CMAKE_CURRENT_SOURCE_DIR}/host.blk")
set_tests_properties(evaluator/python_agrees PROPERTIES SKIP_RETURN_CODE 77)
