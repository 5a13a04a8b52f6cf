# Builds the vector add with plain Make, in the current folder.
#
#     make check                   with nvcc, for the GPU at hand; ARCH=sm_90a names one
#     make check DEVICE=cpu        on the CPU runtime, without CUDA
B2CU ?= b2cu
NVCC ?= nvcc
DEVICE ?= gpu
ARCH ?= native
CFLAGS ?= -O2

sources := $(dir $(lastword $(MAKEFILE_LIST)))../vector_add
vpath %.blk $(sources)
vpath %.c $(sources)

ifeq ($(DEVICE),cpu)
cpu_flags := $(shell $(B2CU) --cpu-flags)
compile_c = $(CC) $(CFLAGS) $(filter -I%,$(cpu_flags))
compile_kernels = $(CXX) -std=c++17 -O2 $(filter-out %.a,$(cpu_flags)) -x c++
link = $(CXX) $^ $(cpu_flags)
else
# nvcc hands a C file to the host compiler, with the folder of CUDA's headers.
compile_c = $(NVCC) -arch=$(ARCH) $(addprefix -Xcompiler=,$(CFLAGS))
compile_kernels = $(NVCC) -O2 -arch=$(ARCH)
link = $(NVCC) -arch=$(ARCH) $^
architecture := $(if $(filter sm_%,$(ARCH)),--arch $(ARCH))
endif

vector_add: vector_add.o vector_add_kernels.o
	$(link) -o $@

# One run makes both files. The depfile names whatever the kernel imports.
%_kernels.cu %_kernels.h: %.blk
	$(B2CU) $< $(architecture) -o $*_kernels.cu --header $*_kernels.h --depfile $*_kernels.d

%.o: %.cu
	$(compile_kernels) -c $< -o $@

vector_add.o: vector_add.c vector_add_kernels.h
	$(compile_c) -I. -c $< -o $@

check: vector_add
	./vector_add

clean:
	$(RM) vector_add *.o *_kernels.cu *_kernels.h *_kernels.d

.PHONY: check clean
.SECONDARY:
-include $(wildcard *_kernels.d)
