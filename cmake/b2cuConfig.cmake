# Read by find_package(b2cu): defines the targets b2cu::b2cu and b2cu::cpu, and add_block_kernel().
if(CMAKE_VERSION VERSION_LESS 3.25)
    set(b2cu_FOUND FALSE)
    set(b2cu_NOT_FOUND_MESSAGE "b2cu needs CMake 3.25 or later.")
    return()
endif()
if(NOT TARGET b2cu::b2cu)
    include("${CMAKE_CURRENT_LIST_DIR}/b2cuTargets.cmake")
    # A function can be called from any folder, so the targets that it uses must be known in all.
    set_target_properties(b2cu::b2cu b2cu::cpu PROPERTIES IMPORTED_GLOBAL TRUE)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/AddBlockKernel.cmake")
