# Defines the libraries dtype::dtype, dtype::static and dtype::mlir, and the
# tools dtype::dtype-opt and dtype::dtype-run.
include(${CMAKE_CURRENT_LIST_DIR}/dtypeTargets.cmake)
