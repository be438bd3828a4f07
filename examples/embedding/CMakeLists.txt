# A project of its own, built against an installed dtype:
#   cmake -S examples/embedding -B DIR -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(dtype-examples C CXX)
find_package(dtype 0.1 REQUIRED)

# The shared library has MLIR's C API in it.
add_executable(compiler compiler.c)
target_link_libraries(compiler PRIVATE dtype::dtype)

# The static library takes the host's MLIR. dtype::mlir stands in for that here.
add_executable(host host.cpp)
target_link_libraries(host PRIVATE dtype::static dtype::mlir)
