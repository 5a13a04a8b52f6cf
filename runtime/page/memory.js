// memory.js: accesses to global memory, the map of shared memory, its banks, and barriers.
const NUM_BANKS = 32, BANK_BYTES = 4;

const widthBadge = access => badge(`${access.bytes} B`, access.why ? 'poor' : access.isScalar ? '' : 'good');

function accessCard(access) {
  return card([make('span', prose(access.title[0].toUpperCase() + access.title.slice(1))), widthBadge(access),
               placeLink(access.place)],
              make('p', access.facts.map(fact => [sentence(fact), ' '])),
              access.why && make('p.advice', make('b', 'Why narrow: '), prose(`${access.why}.`), make('br'),
                                 access.advice && [make('b', 'To widen it: '), prose(`${access.advice}.`)]));
}

function barrierCard(barrier) {
  return card([make('code', barrier.call), cudaLink(barrier.line)], make('p', sentence(barrier.reason)));
}

// A row for each cycle and a column for each bank. A cell names the lane that is served.
function bankTable(use) {
  const cycles = range(use.cycles).map(() => Array(NUM_BANKS).fill(null));
  for (const [cycle, bank, lane] of use.words) cycles[cycle][bank] = lane;
  const cells = lanes => lanes.map((lane, bank) => {
    if (lane === null) return make('td');
    if (lanes[bank - 1] === lane) return null;
    const end = lanes.findIndex((other, at) => at > bank && other !== lane);
    return make('td', {colspan: (end < 0 ? NUM_BANKS : end) - bank, style: {background: tint(lane >> 3, lane % 2 === 1)}}, lane);
  });
  return make('div.scroller', make('table.grid.banks',
      make('tr', make('th', 'bank'), range(NUM_BANKS).map(bank => make('th', bank % 4 ? '' : bank))),
      cycles.map((lanes, cycle) => make('tr', make('th', `cycle ${cycle + 1}`), cells(lanes)))));
}

function useNote(use, isOpen) {
  const conflicts = use.cycles > use.fewestCycles;
  const title = [sentence(use.text), ' ', use.cycles > 0 && badge(conflicts ? 'conflict' : 'no conflict', conflicts ? 'poor' : 'good'),
                 ' ', cudaLink(use.line)];
  if (!use.cycles) return make('p.small', title);
  const details = folded(title, () => bankTable(use));
  if (isOpen || conflicts) {
    details.append(bankTable(use));
    details.open = true;
  }
  return details;
}

function bufferCard(buffer, uses = buffer.uses, isOpen = false) {
  const colour = tint(state.kernel.buffers.indexOf(buffer));
  return card([swatch(colour, make('code', buffer.name)),
               make('span.faint', `${sizeText(buffer.bytes)} of shared memory at byte ${buffer.offset}`), cudaLink(buffer.first)],
              make('p', sentence(buffer.purpose)), uses.map(use => useNote(use, isOpen)));
}

// An axis from 0 to 1 through these points. Part of it is dealt out evenly between them, so that small gaps show.
function stretchedAxis(points) {
  const stops = [...new Set(points)].sort((left, right) => left - right), low = stops[0], length = stops.at(-1) - low;
  return {stops, at: point => 0.7 * stops.indexOf(point) / (stops.length - 1) + 0.3 * (point - low) / length};
}

// Bytes run down and the code runs across.
function sharedMap(kernel) {
  const bytes = stretchedAxis(kernel.buffers.flatMap(buffer => [buffer.offset, buffer.offset + buffer.bytes]));
  const lines = stretchedAxis([kernel.first, kernel.last + 1, ...kernel.barriers.map(barrier => barrier.line + 0.5),
                               ...kernel.buffers.flatMap(buffer => [buffer.first, buffer.last + 1])]);
  const percent = fraction => `${100 * fraction}%`;
  const buffers = kernel.buffers.map((buffer, index) => {
    const left = lines.at(buffer.first), top = bytes.at(buffer.offset);
    const style = {
      left: percent(left), width: percent(lines.at(buffer.last + 1) - left), background: tint(index),
      top: percent(top), height: percent(bytes.at(buffer.offset + buffer.bytes) - top),
    };
    const title = `${buffer.name}: CUDA lines ${buffer.first} to ${buffer.last}`;
    const onclick = () => chooseCudaLine(buffer.first, {keepsNotes: true});
    return make('button.buffer', {type: 'button', title, style, onclick}, make('span', buffer.name));
  });
  return make('div.map', {style: {height: `${20 + 28 * (bytes.stops.length - 1)}px`}},
              make('span.when', {style: {left: 0}}, `CUDA line ${kernel.first} →`),
              make('span.when', {style: {right: 0}}, kernel.last),
              bytes.stops.map(byte => make('span.byte', {style: {top: percent(bytes.at(byte))}}, byte)), buffers,
              kernel.barriers.map(barrier => make('span.barrier', {style: {left: percent(lines.at(barrier.line + 0.5))}})));
}

function sharedNotes(kernel) {
  if (!kernel.buffers.length) return [make('p', 'This kernel needs no shared memory: no thread wants a value that another warp holds.')];
  return [
    card(['Where each buffer lies, and when it is in use', make('span.faint', sizeText(kernel.sharedBytes))], sharedMap(kernel),
         make('p.faint.small', 'Bytes run down and code runs across, not to scale. Dashed lines are barriers. Buffers that are never in use together may ' +
                               `share bytes. There are ${NUM_BANKS} banks, each serving one ${BANK_BYTES}-byte word a cycle; ` +
                               'unfold an access to see which lane each bank serves.')),
    kernel.buffers.map(buffer => bufferCard(buffer)),
  ];
}
