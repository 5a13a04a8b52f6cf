add_executable(explain_findings findings.c)
target_link_libraries(explain_findings PRIVATE b2cu_translator)
file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/kernels/*.blk" "${PROJECT_SOURCE_DIR}/examples/*/*.blk")
add_test(NAME explain/findings COMMAND explain_findings)
add_test(NAME explain/every_kernel COMMAND explain_findings ${kernels} "${CMAKE_CURRENT_SOURCE_DIR}/configs.blk")

foreach(case IN ITEMS command links layout shared hopper cells fault text)
    add_test(NAME explain/${case}
        COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/cases.sh" $<TARGET_FILE:b2cu> ${case} "${CMAKE_CURRENT_BINARY_DIR}/${case}")
    set_tests_properties(explain/${case} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
