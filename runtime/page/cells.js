// cells.js: the cells of each array that each program of a recorded launch read and wrote.
//
// A program is a list of steps. A step is one execution of an access, in one array: its `active` and `masked` cells
// are lists of [first, length, stride, count], which is `count` runs of `length` cells, `stride` apart.
const launch = data.launch, shown = {program: Math.max(launch?.programs.findIndex(program => program.isAtFault) ?? 0, 0), step: -1};
const MAX_CELLS_HEIGHT = 260;

function* runsOf(patches) {
  for (const [first, length, stride, count] of patches)
    for (let index = 0; index < count; index++) yield [first + index * stride, length];
}

const cellCount = patches => patches.reduce((total, [, length, , count]) => total + length * count, 0);
const covers = (patches, offset) => patches.some(([first, length, stride, count]) => {
  const index = count > 1 ? clamp(Math.floor((offset - first) / stride), 0, count - 1) : 0;
  return offset >= first + index * stride && offset < first + index * stride + length;
});
const programName = program => program.id.slice(0, Math.max(1, launch.grid.findLastIndex(extent => extent > 1) + 1)).join(', ');
const stepsIn = (program, array) => program.steps.filter(step => step.array === array);

function shownSteps(array) {
  const steps = launch.programs[shown.program].steps;
  return (shown.step < 0 ? steps : [steps[shown.step]]).filter(step => step.array === array);
}

// Rows are added before and after the array for cells outside it, up to as many again as it has.
function arrayGrid(array) {
  const shape = launch.arrays[array].shape, size = product(shape);
  let low = 0, high = size;
  for (const step of launch.programs.flatMap(program => stepsIn(program, array))) {
    for (const [first, length, stride, count] of [...step.active, ...step.masked]) {
      low = Math.min(low, first);
      high = Math.max(high, first + (count - 1) * stride + length);
    }
  }
  const reach = Math.max(size, 1024);
  [low, high] = [Math.max(low, -reach), Math.min(high, size + reach)];
  const wrapped = Math.max(Math.min(high - low, 32), 2 ** Math.ceil(Math.log2(Math.max(high - low, 1) * 8) / 2));
  const columns = Math.max(shape.length > 1 && size > 0 ? shape.at(-1) : wrapped, 1);
  const firstRow = Math.floor(low / columns);
  return {shape, size, columns, firstRow, rows: Math.max(Math.ceil(high / columns) - firstRow, 1), cursor: {row: 0, column: 0}};
}

// Fills cells first .. first + length - 1: a part of a row, whole rows, and a part of a row.
function fillRun(context, grid, first, length) {
  const {columns, cellWidth, cellHeight} = grid, origin = grid.firstRow * columns;
  const end = Math.min(first + length - origin, grid.rows * columns);
  for (let at = Math.max(first - origin, 0); at < end;) {
    const column = at % columns, width = Math.min(columns - column, end - at);
    const height = width === columns ? Math.floor((end - at) / columns) : 1, row = Math.floor(at / columns);
    const left = Math.floor(column * cellWidth), top = Math.floor(row * cellHeight);
    context.fillRect(left, top, Math.max(Math.floor((column + width) * cellWidth) - left, 1),
                     Math.max(Math.floor((row + height) * cellHeight) - top, 1));
    at += width * height;
  }
}

function hatching(context) {
  const tile = make('canvas', {width: 4, height: 4}), pen = tile.getContext('2d');
  pen.fillStyle = theme('faint');
  for (const at of range(4)) pen.fillRect(at, 3 - at, 1, 1);
  return context.createPattern(tile, 'repeat');
}

const siteColour = site => tint({load: 0, store: 1, atomic: 2}[launch.sites[site].kind]);

function drawArray(context, grid, array) {
  const fill = (style, patches) => {
    context.fillStyle = style;
    for (const [first, length] of runsOf(patches)) fillRun(context, grid, first, length);
  };
  const width = grid.columns * grid.cellWidth, height = grid.rows * grid.cellHeight, steps = shownSteps(array);
  context.clearRect(0, 0, width, height);
  fill(theme('empty'), [[0, grid.size, 0, 1]]);
  launch.programs.forEach((program, index) => {
    for (const step of stepsIn(program, array)) fill(theme(index % 2 ? 'other' : 'another'), step.active);
  });
  for (const step of steps) fill(hatching(context), step.masked);
  // Writes go on top of reads.
  for (const kind of ['load', 'store', 'atomic'])
    for (const step of steps) if (launch.sites[step.site].kind === kind) fill(siteColour(step.site), step.active);
  context.fillStyle = theme('bad');
  for (const [first, length] of runsOf(steps.flatMap(step => step.active))) {
    fillRun(context, grid, first, Math.min(length, -first));
    fillRun(context, grid, Math.max(first, grid.size), first + length - Math.max(first, grid.size));
  }
  if (Math.min(grid.cellWidth, grid.cellHeight) < 6) return;
  for (const column of range(grid.columns)) context.clearRect((column + 1) * grid.cellWidth - 1, 0, 1, height);
  for (const row of range(grid.rows)) context.clearRect(0, (row + 1) * grid.cellHeight - 1, width, 1);
}

function programsAt(array, offset, part, kinds) {
  return launch.programs.filter(program => stepsIn(program, array).some(
      step => kinds.includes(launch.sites[step.site].kind) && covers(step[part], offset)));
}

function describeCell(grid, array, offset) {
  const name = launch.arrays[array].name, isInside = offset >= 0 && offset < grid.size;
  const verbs = [['read by', 'active', ['load']], ['written by', 'active', ['store']], ['updated by', 'active', ['atomic']],
                 ['masked off in', 'masked', ['load', 'store', 'atomic']]];
  const parts = verbs.flatMap(([verb, part, kinds]) => {
    const names = programsAt(array, offset, part, kinds).map(programName).map(id => id.includes(',') ? `(${id})` : id);
    const more = names.length > 6 ? ` and ${names.length - 6} more` : '';
    return names.length ? [`${verb} program${names.length > 1 ? 's' : ''} ${names.slice(0, 6).join(', ')}${more}`] : [];
  });
  return [make('code', isInside ? `${name}[${coordinates(grid.shape, offset).join(', ')}]` : `${name} + ${offset}`),
          isInside ? ': ' : ', outside the array: ', parts.join('; ') || 'untouched'];
}

function arraySummary(array) {
  const steps = shownSteps(array), total = (part, kind) => steps.filter(step => !kind || launch.sites[step.site].kind === kind)
                                                               .reduce((sum, step) => sum + cellCount(step[part]), 0);
  const counts = [[total('active', 'load'), 'read'], [total('active', 'store'), 'written'],
                  [total('active', 'atomic'), 'updated'], [total('masked'), 'masked']];
  return counts.filter(([count]) => count).map(([count, verb]) => `${count} ${verb}`).join(', ') || 'untouched';
}

function arrayPicture(array, readout) {
  const grid = arrayGrid(array), {name, type} = launch.arrays[array];
  const isSquarish = grid.shape.length > 1 && grid.columns <= 2 * grid.rows;
  const across = isSquarish ? clamp(Math.floor(notesWidth() / 200), 1, launch.arrays.length) : 1;
  const room = (notesWidth() - 16 * (across - 1)) / across;
  const fit = (space, count) => space >= 6 * count ? Math.min(Math.floor(space / count), 18) : space / count;
  const side = Math.min(fit(room, grid.columns), fit(MAX_CELLS_HEIGHT, grid.rows));
  grid.cellWidth = Math.max(side, Math.min(fit(60, grid.columns), 12));
  grid.cellHeight = Math.max(side, Math.min(fit(40, grid.rows), 12));
  const [canvas, context] = makeCanvas(grid.columns * grid.cellWidth, grid.rows * grid.cellHeight, `The cells of ${name}`);
  const offsetAt = (row, column) => (row + grid.firstRow) * grid.columns + column;
  const summary = make('div.faint.small.summary');
  const draw = () => {
    drawArray(context, grid, array);
    summary.textContent = arraySummary(array);
  };
  followCursor(canvas, grid, (row, column) => {
    Object.assign(grid.cursor, {row, column});
    draw();
    context.strokeStyle = theme('ink');
    context.strokeRect(column * grid.cellWidth - 0.5, row * grid.cellHeight - 0.5, grid.cellWidth, grid.cellHeight);
    readout.replaceChildren(make('span', describeCell(grid, array, offsetAt(row, column))));
  });
  canvas.onpointerleave = canvas.onblur = draw;
  const node = make('div.array', make('div', make('b', make('code', name)), make('span.faint', ` ${type}[${grid.shape.join(', ')}]`)),
                    canvas, summary);
  // The next of the programs that touch the cell.
  const nextProgram = () => {
    const offset = offsetAt(grid.cursor.row, grid.cursor.column);
    const found = programsAt(array, offset, 'active', ['load', 'store', 'atomic']).map(program => launch.programs.indexOf(program));
    return found.find(index => index > shown.program) ?? found[0] ?? shown.program;
  };
  return {node, canvas, draw, nextProgram};
}

function slider(label, key, onchange) {
  const input = make('input', {type: 'range', 'data-key': key, oninput: () => onchange(Number(input.value))}), output = make('output');
  const set = (low, high, value, text) => {
    Object.assign(input, {min: low, max: high, value, disabled: low === high});
    output.textContent = text;
  };
  return {node: make('label', label, input, output), set};
}

function cellsNotes() {
  if (!launch) {
    return [make('p', prose('Give arguments, as for `b2cu run`, to see which cells of each array each program reads and writes:')),
            make('p', make('code', 'b2cu explain add.blk "x_ptr=ones(1000)" … n=1000 -o page.html'))];
  }
  if (!launch.programs.length) return [make('p', 'This launch touched no memory.')];
  const readout = make('p.readout', {'aria-live': 'polite'}, make('span.faint', 'Point at a cell to see who touches it; click it for that program.'));
  const pictures = range(launch.arrays.length).map(array => arrayPicture(array, readout));
  const programs = slider('Program', 'program', program => show(program, -1));
  const steps = slider('Access', 'step', step => {
    show(shown.program, step);
    if (step >= 0) choosePlace(launch.sites[launch.programs[shown.program].steps[step].site].place, {keepsNotes: true});
  });
  function show(program, step) {
    Object.assign(shown, {program, step});
    const all = launch.programs[program].steps, site = step < 0 ? null : launch.sites[all[step].site];
    programs.set(0, launch.programs.length - 1, program, `${programName(launch.programs[program])} of ${programName({id: launch.grid}).replaceAll(', ', ' × ')}`);
    steps.set(-1, all.length - 1, step, site ? `${step + 1}: ${site.kind}, ${placeText(site.place)}` : `all ${all.length}`);
    for (const picture of pictures) picture.draw();
  }
  for (const {canvas, nextProgram} of pictures) {
    canvas.onclick = () => show(nextProgram(), -1);
    canvas.addEventListener('keydown', event => event.key === 'Enter' && canvas.onclick());
  }
  show(shown.program, shown.step);
  const hasAtomics = launch.sites.some(site => site.kind === 'atomic');
  return [
    launch.fault && make('pre.fault', launch.fault.trimEnd()),
    make('div.controls', programs.node, steps.node),
    make('div.legend', swatch(tint(0), 'read'), swatch(tint(1), 'written'), hasAtomics && swatch(tint(2), 'atomic'),
         make('span', make('span.swatch.masked'), 'masked'), swatch(theme('bad'), 'out of bounds'), swatch(theme('other'), 'other accesses')),
    readout,
    make('div.pictures', pictures.map(picture => picture.node)),
    launch.isCutShort && make('p.advice', 'This launch is too large to keep whole, so only its first accesses are drawn. Use smaller arrays.'),
  ];
}
