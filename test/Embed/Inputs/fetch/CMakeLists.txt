cmake_minimum_required(VERSION 3.21)
project(client C)

include(FetchContent)
FetchContent_Declare(dtype GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(dtype)

add_executable(compiler ${dtype_SOURCE_DIR}/examples/embedding/compiler.c)
target_link_libraries(compiler PRIVATE dtype::dtype)
