// layout.js: the picture of which warp, lane and register holds each element of a block.
//
// A layout lists, for each bit of the thread's number and of the register's, the bit of the element's row-major index
// that it selects, or -1.
const WARP_SIZE = 32, MAX_DRAWN = 256;
let colourBy = 'warp';

const gatherBits = (index, bits) => bits.reduce((sum, bit, place) => sum + (bit < 0 ? 0 : (index >> bit & 1) << place), 0);

// Where threads hold copies, this is the first of them.
function holder(layout, index) {
  const thread = gatherBits(index, layout.thread);
  return {thread, warp: thread >> 5, lane: thread % WARP_SIZE, register: gatherBits(index, layout.registers)};
}

// Threads' shares alternate in shade like the squares of a chessboard, so that each one shows.
function painter(grid, layout) {
  const lowest = bits => bits.length ? 1 << Math.min(...bits) : 0, columnBits = grid.isWrapped ? 32 : Math.log2(grid.columns);
  const across = lowest(layout.thread.filter(bit => bit >= 0 && bit < columnBits));
  const down = lowest(layout.thread.filter(bit => bit >= columnBits));
  return (index, held) => tint(held[colourBy], colourBy !== 'lane' && !(index & across) !== !(index & down));
}

// Leading axes are stacked as rows. A long block of one axis wraps like text.
function arrangement(shape) {
  const size = product(shape), isWrapped = shape.length === 1 || shape.at(-1) === size;
  const columns = isWrapped ? Math.min(size, Math.max(64, 2 ** Math.ceil(Math.log2(size * 4) / 2))) : shape.at(-1);
  const rows = size / columns;
  const rowLabel = row => isWrapped ? `${row * columns}+` : coordinates(shape.slice(0, -1), row).join(',');
  return {rows, columns, rowLabel, isWrapped};
}

function describeElement(shape, layout, index) {
  const held = holder(layout, index), copies = 2 ** layout.thread.filter(bit => bit < 0).length;
  const place = layout.variable && (layout.registers.length ? `${layout.variable}[${held.register}]` : layout.variable);
  return [
    make('b', `Element [${coordinates(shape, index).join(', ')}]`),
    ` is in thread ${held.thread} (warp ${held.warp}, lane ${held.lane}), `,
    place ? ['in register ', make('code', place)] : `as its element ${held.register}`,
    copies > 1 && `, and likewise in ${counted(copies - 1, 'other thread')}`,
    '.',
  ];
}

// The whole block. Of a huge one, every few elements are drawn.
function drawOverview(context, grid, layout, cursor) {
  const {rows, columns, cellWidth, cellHeight} = grid;
  const rowStep = Math.ceil(rows / MAX_DRAWN), columnStep = Math.ceil(columns / (2 * MAX_DRAWN));
  const gap = Math.min(cellWidth, cellHeight) >= 6 ? 1 : 0;
  const own = holder(layout, cursor.row * columns + cursor.column).thread;
  context.clearRect(0, 0, columns * cellWidth, rows * cellHeight);
  for (let row = 0; row < rows; row += rowStep) {
    for (let column = 0; column < columns; column += columnStep) {
      const held = holder(layout, row * columns + column);
      context.fillStyle = held.thread === own ? theme('ink') : grid.colour(row * columns + column, held);
      context.fillRect(column * cellWidth, row * cellHeight, columnStep * cellWidth - gap, rowStep * cellHeight - gap);
    }
  }
}

// The part around the cursor, with each element's thread and register written in.
function lensRows(grid, lens, layout, cursor, visit) {
  const own = holder(layout, cursor.row * grid.columns + cursor.column).thread;
  const columns = range(lens.columns).map(column => lens.left + column);
  const cell = (row, column) => {
    const held = holder(layout, row * grid.columns + column), isCursor = row === cursor.row && column === cursor.column;
    return make(isCursor ? 'td.same.cursor' : held.thread === own ? 'td.same' : 'td',
                {style: {background: grid.colour(row * grid.columns + column, held)}, onpointermove: () => isCursor || visit(row, column)},
                `t${held.thread}\n[${held.register}]`);
  };
  return [
    make('tr', make('th'), columns.map(column => make('th', column))),
    ...range(lens.rows).map(row => lens.top + row).map(
        row => make('tr', make('th', grid.rowLabel(row)), columns.map(column => cell(row, column)))),
  ];
}

function colourControls(layout) {
  const choose = kind => () => {
    colourBy = kind;
    showNotes();
  };
  const choices = ['warp', 'lane', 'register'].map(kind => make(
      'button', {type: 'button', 'aria-pressed': kind === colourBy, 'data-key': kind, onclick: choose(kind)}, kind));
  const bits = {warp: layout.thread.slice(5), lane: layout.thread.slice(0, 5), register: layout.registers}[colourBy];
  const numbers = range(2 ** bits.length).filter(number => bits.every((bit, place) => bit >= 0 || !(number >> place & 1)));
  return make('div.legend', make('span', 'Colour by ', make('span.choices', choices)),
              numbers.slice(0, 8).map(number => swatch(tint(number), number)), numbers.length > 8 && '…',
              swatch(theme('ink'), 'this thread'));
}

function layoutPicture(name, shape, layout) {
  const grid = {...arrangement(shape), cursor: {row: 0, column: 0}}, {rows, columns, cursor} = grid;
  grid.colour = painter(grid, layout);
  const fit = (room, count) => room >= count ? Math.min(Math.floor(room / count), 14) : room / count;
  const side = Math.min(fit(notesWidth(), columns), fit(256, rows));
  grid.cellWidth = Math.max(side, Math.min(fit(notesWidth(), columns), fit(48, columns)));
  grid.cellHeight = Math.max(side, Math.min(fit(256, rows), fit(24, rows)));
  const width = columns * grid.cellWidth, height = rows * grid.cellHeight;
  const [canvas, context] = makeCanvas(width, height, `Which thread holds each element of ${name}`);

  const lensWidth = count => 44 + 35 * count, isBeside = width + 16 + lensWidth(Math.min(columns, 8)) <= notesWidth();
  const room = isBeside ? notesWidth() - width - 16 : notesWidth();
  const lens = {columns: Math.min(columns, [16, 8, 4].find(count => lensWidth(count) <= room) ?? 4),
                rows: Math.min(rows, grid.isWrapped ? 1 : isBeside && height > 160 ? 8 : 4)};
  const table = make('table.grid.lens'), readout = make('p.readout', {'aria-live': 'polite'});
  const visit = (row, column) => {
    Object.assign(cursor, {row, column});
    Object.assign(lens, {top: row - row % lens.rows, left: column - column % lens.columns});
    drawOverview(context, grid, layout, cursor);
    context.strokeStyle = theme('ink');
    context.strokeRect(lens.left * grid.cellWidth + 0.5, lens.top * grid.cellHeight + 0.5,
                       lens.columns * grid.cellWidth - 1, lens.rows * grid.cellHeight - 1);
    table.replaceChildren(...lensRows(grid, lens, layout, cursor, visit));
    readout.replaceChildren(make('span', describeElement(shape, layout, row * columns + column)));
  };
  followCursor(canvas, grid, (row, column) => row === cursor.row && column === cursor.column || visit(row, column));
  visit(0, 0);
  return make('div.layout', colourControls(layout), make('div.pictures', canvas, table), readout);
}

const layoutKey = (shape, layout) => JSON.stringify([shape, layout.thread, layout.registers]);

// `drawn` holds the layouts that are already on show; a repeat stays folded.
function blockCard(block, drawn) {
  const layouts = block.layouts.map(layout => {
    const key = layoutKey(block.shape, layout), twin = drawn.get(key);
    const picture = () => layoutPicture(block.name, block.shape, layout);
    if (twin === undefined) drawn.set(key, block.name);
    return [make('p', sentence(layout.note)),
            twin === undefined ? picture() : folded(prose(`The same picture as \`${twin}\``), picture)];
  });
  return card([make('code', block.name), make('span.faint', block.type), placeLink(block.place)],
              layouts.length ? layouts : make('p', 'No thread has a share of its own: it is read or computed where it is used.'));
}

function folded(title, makeContents) {
  const details = make('details', make('summary.small', title));
  details.ontoggle = () => details.children.length > 1 || details.append(makeContents());
  return details;
}
