# Installs the translator, the CPU runtime and the package for find_package(b2cu). The installed tree can be moved.
include(CMakePackageConfigHelpers)

set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/b2cu")
install(TARGETS b2cu b2cu_cpu EXPORT b2cuTargets
    RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}"
    ARCHIVE DESTINATION "${B2CU_RUNTIME_DESTINATION}")
# The stand-in CUDA headers stay out of include/, where they would hide the real ones.
install(DIRECTORY runtime/cpu/include DESTINATION "${B2CU_RUNTIME_DESTINATION}")
install(EXPORT b2cuTargets NAMESPACE b2cu:: DESTINATION "${package_destination}")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/b2cuConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
install(FILES cmake/b2cuConfig.cmake cmake/AddBlockKernel.cmake "${PROJECT_BINARY_DIR}/package/b2cuConfigVersion.cmake"
    DESTINATION "${package_destination}")
