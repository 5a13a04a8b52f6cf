# examples/pytorch agrees with PyTorch, on the GPU if PyTorch sees one.
set(path "$ENV{PATH}")
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")
set(ENV{PATH} "${path}")
execute_process(COMMAND python3 -c "import torch" RESULT_VARIABLE status ERROR_QUIET)
string(COMPARE EQUAL "${status}" 0 has_torch)
skip_unless(has_torch "python3 has no PyTorch")

set(ENV{B2CU} "${PACKAGE}/bin/b2cu")
run(python3 "${here}/../../examples/pytorch/call_kernel.py")
expect("equal to PyTorch's")
