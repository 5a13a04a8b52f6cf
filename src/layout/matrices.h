/* matrices.h: how a warp can write 16-bit elements to a tile with stmatrix, eight to a lane.
 *
 * The instruction stores four 8 x 8 matrices. Lane l has a pair of elements of each: row l / 4, columns l % 4 * 2 and
 * the next. Lane 8 * m + r gives the address of 16 bytes, for row r of matrix m, or for its column r if it transposes.
 */
#ifndef B2CU_LAYOUT_MATRICES_H
#define B2CU_LAYOUT_MATRICES_H

#include "layout/arrangement.h"

typedef struct MatrixStore {
    bool transposes;
    BitList elements; /* the register bits of a lane's eight: the pair's, then the matrix's. Empty if it does not fit */
    BitList rows;     /* the index bits that the lanes' bits select in the addresses */
} MatrixStore;

/* `registers` are those of the layout's that one instruction may cover. */
MatrixStore find_matrix_store(const Arrangement *tile, const Layout *layout, const BitList *registers);
/* The layout with its lanes in the order that a transposing store needs, if they hold the tile's vectors. A warp has
 * the same elements as before. */
Layout lanes_for_transposing(const Arrangement *tile, Layout layout);

#endif
