# Kernels in one folder, a shared library over them in a second, a program in a third, and a package of the libraries.
cmake_minimum_required(VERSION 3.25)
project(layered LANGUAGES C CXX)
if(B2CU_DEVICE STREQUAL "CUDA")
    enable_language(CUDA)
endif()

add_subdirectory(engine)
add_subdirectory(kernels)
add_subdirectory(program)

install(TARGETS fill_kernels EXPORT layered INCLUDES DESTINATION include)
install(EXPORT layered NAMESPACE layered:: DESTINATION lib/cmake/layered FILE layeredConfig.cmake)
