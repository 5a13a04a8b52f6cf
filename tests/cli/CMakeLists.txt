foreach(case IN ITEMS usage failure_writes_nothing input_faults standard_input same_bytes header_languages
        several_files promises source_text_stays_text depfile short_output remarks json explain)
    add_test(NAME cli/${case}
        COMMAND "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}"
            sh "${CMAKE_CURRENT_SOURCE_DIR}/cases.sh" $<TARGET_FILE:b2cu> ${case} "${CMAKE_CURRENT_BINARY_DIR}/${case}")
endforeach()

add_compile_command(several_files.c several_files)
add_compile_command(promises.c promises)
add_compile_command(awkward_text.c source_text_stays_text)
