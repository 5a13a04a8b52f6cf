add_block_kernel(fill_kernels fill.blk
    KERNEL fill NAME fill_integers DEFINES BLOCK=64 UNITS=1 TYPES n=i64 DTYPE i32 GRID "cdiv(n, BLOCK)"
    NUM_WARPS 2 NUM_STAGES 1 INCLUDE_DIRECTORIES library OPTIONS --plain)
add_block_kernel(bystander_kernels bystander.blk)
