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

// Bytes run down and the code runs across. Each band between two buffers' edges is tall enough for a name.
function sharedMap(kernel) {
  const edges = [...new Set(kernel.buffers.flatMap(buffer => [buffer.offset, buffer.offset + buffer.bytes]))].sort((a, b) => a - b);
  const top = byte => 20 * edges.indexOf(byte) + (kernel.sharedBytes > 1024 ? 90 : 20) * byte / kernel.sharedBytes;
  const along = line => 100 * (line - kernel.first) / (kernel.last + 1 - kernel.first);
  const buffers = kernel.buffers.map((buffer, index) => make(along(buffer.first) > 60 ? 'button.buffer.late' : 'button.buffer', {
    type: 'button', title: `${buffer.name}: lines ${buffer.first} to ${buffer.last}`, onclick: () => chooseCudaLine(buffer.first),
    style: {
      left: `${along(buffer.first)}%`, width: `${along(buffer.last + 1) - along(buffer.first)}%`, background: tint(index),
      top: `${top(buffer.offset)}px`, height: `${top(buffer.offset + buffer.bytes) - top(buffer.offset)}px`,
    },
  }, buffer.name));
  return make('div.map', {style: {height: `${top(edges.at(-1)) + 2}px`}},
              make('span.when', {style: {left: 0}}, `CUDA line ${kernel.first} →`), make('span.when', {style: {right: 0}}, kernel.last),
              edges.map(byte => make('span.byte', {style: {top: `${top(byte)}px`}}, byte)), buffers,
              kernel.barriers.map(barrier => make('span.barrier', {style: {left: `${along(barrier.line + 0.5)}%`}})));
}

function sharedNotes(kernel) {
  if (!kernel.buffers.length) return [make('p', 'This kernel needs no shared memory: no thread wants a value that another warp holds.')];
  return [
    card(['Where each buffer lies, and when it is in use', make('span.faint', sizeText(kernel.sharedBytes))], sharedMap(kernel),
         make('p.faint.small', 'Bytes run down, not to scale. Dashed lines are barriers. Buffers that are never in use together may ' +
                               `share bytes. There are ${NUM_BANKS} banks, each serving one ${BANK_BYTES}-byte word a cycle; ` +
                               'unfold an access to see which lane each bank serves.')),
    kernel.buffers.map(buffer => bufferCard(buffer)),
  ];
}
