# The package is found here, and used in a folder that is not below this one.
find_package(b2cu 0.1 REQUIRED)

add_library(engine SHARED engine.c)
target_link_libraries(engine PRIVATE fill_kernels)
