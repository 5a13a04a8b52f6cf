# What `cpack` makes in the build folder: a .tar.gz that works wherever it is unpacked, and a .deb where dpkg is there.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_VENDOR "The b2cu project")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION "b2cu turns Triton kernels into CUDA C with C launchers, and needs neither Python nor
a GPU to do so. The package also holds add_block_kernel() for CMake, and a
runtime on which the generated files run without a GPU.")
string(TOLOWER "b2cu-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

find_program(B2CU_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(B2CU_DPKG_SHLIBDEPS)
# CPack asks dpkg for the architecture, which would be the build machine's.
if(B2CU_DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | c++-compiler")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25)")

include(CPack)
