find_program(B2CU_NVCC nvcc HINTS /usr/local/cuda/bin)
foreach(device IN ITEMS CPU CUDA)
    add_test(NAME package/${device}
        COMMAND "${CMAKE_COMMAND}" -DDEVICE=${device} "-DBUILD=${PROJECT_BINARY_DIR}" "-DGENERATOR=${CMAKE_GENERATOR}"
            "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${device}" "-DNVCC=${B2CU_NVCC}" -DCAN_INSTALL=${B2CU_INSTALL}
            -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
    set_tests_properties(package/${device} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
endforeach()

add_compile_command(project/app.c CPU/build)
