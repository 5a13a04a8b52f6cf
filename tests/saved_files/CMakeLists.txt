add_test(NAME saved_files COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/cases.sh" $<TARGET_FILE:b2cu>)
