// listing.js: numbered, highlighted lines of Python or CUDA.
const words = list => `\\b(?:${list.replaceAll(' ', '|')})\\b`;
const NUMBER = String.raw`\b\d[\w.]*`, CALL = String.raw`\b[A-Za-z_]\w*(?=\(|<[\w, ]+>\()`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;

const PYTHON = {
  comment: '#.*',
  string: `"""[^]*?"""|'''[^]*?'''|${QUOTED}`,
  keyword: words('and as assert break class continue def elif else for from if import in is lambda not or pass ' +
                 'return while with None True False') + String.raw`|(?<=^[ \t]*)@[\w.]+`,
  number: NUMBER,
  call: CALL,
  type: words('tl triton'),
};

const CUDA = {
  comment: String.raw`//.*|/\*[^]*?\*/`,
  string: QUOTED,
  keyword: words('asm break const constexpr continue else extern false for if return static struct template true ' +
                 'typename volatile while __align__ __device__ __forceinline__ __global__ __grid_constant__ ' +
                 '__launch_bounds__ __shared__') + String.raw`|#\w+`,
  type: words(String.raw`bool char double float int void dim3 u?int\d+_t __half __nv_\w+ threadIdx blockIdx gridDim`),
  number: NUMBER,
  call: CALL,
};

// Returns a list of nodes and strings for each line. A token may span lines.
function highlight(text, language) {
  // Controls, and marks that reorder text, would make a line look other than it is.
  text = text.replace(/[\0-\x08\x0b-\x1f\x7f\u2028-\u202e\u2066-\u2069]/g, '\ufffd');
  const kinds = Object.keys(language);
  const pattern = new RegExp(kinds.map(kind => `(${language[kind]})`).join('|'), 'gm');
  const lines = [[]];
  const add = (piece, kind) => piece.split('\n').forEach((part, index) => {
    if (index) lines.push([]);
    if (part) lines.at(-1).push(kind ? make(`span.${kind}`, part) : part);
  });
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    add(text.slice(done, match.index));
    add(match[0], kinds[match.slice(1).findIndex(group => group !== undefined)]);
    done = match.index + match[0].length;
  }
  add(text.slice(done).replace(/\n$/, ''));
  return lines;
}

function makeLines(text, language, prefix, firstNumber = 1) {
  return highlight(text, language).map((pieces, index) => {
    const code = make('span.text', pieces), number = firstNumber + index;
    // A line that wraps goes on beneath its own indentation.
    code.style.setProperty('--hang', `${code.textContent.search(/\S|$/) + 4}ch`);
    return make('div.line', {id: `${prefix}-${number}`, 'data-number': number, role: 'option'}, code);
  });
}

// Scrolls only the listing, and only if it must.
function reveal(listing, first, last = first) {
  const top = first.offsetTop, bottom = last.offsetTop + last.offsetHeight;
  if (top >= listing.scrollTop && bottom <= listing.scrollTop + listing.clientHeight) return;
  listing.scrollTop = top - Math.max((listing.clientHeight - (bottom - top)) / 2, 20);
}
