/* target.h: what libFuzzer calls, and replay.c in its place. */
#ifndef B2CU_TESTS_TARGET_H
#define B2CU_TESTS_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

#endif
