# A cross-compiled build takes the translator of B2CU_EXECUTABLE, builds none for the other machine, and refuses an
# installed runtime that is the build machine's. The other machine is in name only, so that no toolchain is needed.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")
list(APPEND options -DCMAKE_SYSTEM_NAME=${CMAKE_HOST_SYSTEM_NAME} -DCMAKE_SYSTEM_PROCESSOR=another)

copy_first_project()
run_failing("${CMAKE_COMMAND}" -S "${source}" -B "${binary}" ${options})
expect("this package's CPU runtime is for ")

edit(CMakeLists.txt "find_package(b2cu REQUIRED)" "add_subdirectory(\"${here}/../..\" b2cu)
add_custom_target(translation DEPENDS \"${binary}/square_kernels.cu\")")
configure("-DB2CU_EXECUTABLE=${PACKAGE}/bin/b2cu")
build(--target translation)
expect("Translating square_kernels.cu")
expect_no("Building")
