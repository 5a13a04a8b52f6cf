# Builds and runs the smallest project with the unpacked .tar.gz.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

copy_first_project()
configure()
build()
run_first_project()
