# Uses the kernel library that ../layered installs.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)
if(B2CU_DEVICE STREQUAL "CUDA")
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
else()
    find_package(b2cu REQUIRED)
endif()
find_package(layered REQUIRED)

add_executable(app ../layered/program/main.c ../layered/engine/engine.c)
target_link_libraries(app PRIVATE layered::fill_kernels)
