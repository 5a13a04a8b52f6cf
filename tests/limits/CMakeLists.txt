add_executable(limits limits.c)
target_link_libraries(limits PRIVATE b2cu_translator)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=")
    target_compile_definitions(limits PRIVATE B2CU_SANITIZED)
endif()
add_test(NAME limits/input COMMAND limits $<TARGET_FILE:b2cu>)
add_test(NAME limits/output COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/output.sh" $<TARGET_FILE:b2cu>
    "${PROJECT_SOURCE_DIR}/examples/matmul/matmul.blk")
set_tests_properties(limits/input PROPERTIES TIMEOUT 600)
