/* tile.h: blocks in shared memory. */
#ifndef B2CU_LOWER_TILE_H
#define B2CU_LOWER_TILE_H

#include "lower/lowering.h"

/* A thread's part of its places in a tile. NULL is zero, and a tile without rows has only the offset. */
typedef struct TileOrigin {
    Expression *row, *offset;
} TileOrigin;

/* A tile with its own buffer; or the same in two steps. */
Tile *tile_create(Lowering *lowering, Value *value, TilePurpose purpose, const BitList *order);
Tile *tile_of_shape(Lowering *lowering, const Arrangement *shape);
void tile_allocate(Lowering *lowering, Tile *tile, Value *value, TilePurpose purpose);
/* Declares the tile's pointer. */
void point_tile(Lowering *lowering, Tile *tile, Value *value, const char *suffix, Expression *address);
Buffer *buffer_create(Lowering *lowering, int bytes);
/* No other buffer will share its bytes. */
void keep_to_end(Buffer *buffer);
Expression *named_stage_bytes(Lowering *lowering, int bytes);
/* Declares the ring, and returns its number of stages. */
Variable *declare_stages(Lowering *lowering, Buffer *buffer, Variable **bytes);
Expression *buffer_address(Lowering *lowering, const Buffer *buffer);
void tile_effect(Lowering *lowering, const Tile *tile, bool writes);
/* Keeps the origin in variables, unless it is simple. Call it outside the loops. */
TileOrigin tile_origin(Lowering *lowering, const Tile *tile, const Point *point, bool writes);
Expression *tile_place(Lowering *lowering, const Tile *tile, TileOrigin origin, const Point *point);
/* The lowest offset bits, as far as they are in `bits` and make at most 16 bytes. */
BitList tile_vector(const Lowering *lowering, const Tile *tile, uint32_t bits);
/* Both visit `registers`; the other bits are as in `point`. */
/* For stmatrix: the row whose address a lane gives, if its own first element is at the point; and the instruction. */
Point matrix_row_point(const Lowering *lowering, const MatrixStore *matrices, Point point);
void write_matrix_store(Lowering *lowering, const MatrixStore *matrices, Expression *place, Expression *first);
void write_tile(Lowering *lowering, const Tile *tile, Value *value, Point point, const Layout *layout);
void read_tile(Lowering *lowering, const Tile *tile, TileOrigin origin, Point point, const BitList *registers,
               const Storage *storage);
/* Row-major and unswizzled, for reading at indices known only at run time. */
Tile *plain_tile(Lowering *lowering, Value *value);

#endif
