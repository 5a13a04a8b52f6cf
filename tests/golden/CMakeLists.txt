# Every NAME.blk here is a test; compare.cmake says what of. `cmake --build build --target goldens` rewrites the
# expected files: read the difference as you would new code.
set(compare "${CMAKE_COMMAND}" -DB2CU=$<TARGET_FILE:b2cu> "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}")
set(script -P "${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake")
set(rewrites "")

file(GLOB inputs CONFIGURE_DEPENDS *.blk)
foreach(input IN LISTS inputs)
    cmake_path(GET input STEM name)
    add_test(NAME golden/${name} COMMAND ${compare} -DNAME=${name} ${script})
    list(APPEND rewrites COMMAND ${compare} -DNAME=${name} -DREWRITE=ON ${script})
endforeach()
add_custom_target(goldens ${rewrites} VERBATIM)
add_dependencies(goldens b2cu)
