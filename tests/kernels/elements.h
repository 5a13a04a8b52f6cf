/* elements.h: reads and writes every element type on the host, independently of the runtimes under test. */
#ifndef B2CU_TESTS_ELEMENTS_H
#define B2CU_TESTS_ELEMENTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Element { I1, I8, U8, I16, U16, I32, U32, I64, U64, FP8E4, FP8E5, FP16, BF16, FP32, FP64 } Element;

int element_size(Element element);
bool element_is_float(Element element);
bool element_is_unsigned(Element element);
const char *element_name(Element element);

int64_t read_integer(Element element, const unsigned char *bytes);
double read_number(Element element, const unsigned char *bytes);
void write_integer(Element element, unsigned char *bytes, int64_t value);
/* Floats round to nearest even, and the fp8 types saturate. Integers truncate and wrap. */
void write_number(Element element, unsigned char *bytes, double value);
/* The value after a trip through the type. */
double rounded(Element element, double value);

#endif
