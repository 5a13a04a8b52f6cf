// common.js: what the page's scripts share. They are joined into one, in the order that src/explain/page.c lists.
// Text reaches the page only as text nodes, so nothing in a kernel's source can become markup.
const data = JSON.parse(document.getElementById('data').textContent);
const byId = id => document.getElementById(id);

// make('p.faint.small', {title: 'x'}, 'text', child). The properties are optional, and false children are left out.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0] && children[0].constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith('on')) node[key] = value;
      else if (key === 'style') Object.assign(node.style, value);
      else node.setAttribute(key, value);
    }
  }
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const range = count => Array.from({length: count}, (_, index) => index);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const sizeText = bytes => bytes && bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} B`;
const product = numbers => numbers.reduce((total, number) => total * number, 1);

// Findings put code between backticks.
const prose = text => text.split('`').map((part, index) => index % 2 ? make('code', part) : part);
const sentence = text => prose(text[0].toUpperCase() + text.slice(1) + '.');

function coordinates(shape, index) {
  return shape.map((extent, axis) => Math.floor(index / product(shape.slice(axis + 1))) % extent);
}

let themeValues = null;
function theme(name) {
  themeValues ??= {};
  return themeValues[name] ??= getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// Neighbours get hues far apart, and each round of eight is turned a little.
function tint(number, isAlternate = false) {
  const hue = [255, 70, 160, 320, 205, 25, 115, 290][number % 8] + 11 * Math.floor(number / 8);
  const lightness = Number(theme('lightness')) + (isAlternate ? Number(theme('contrast')) : 0);
  return `oklch(${lightness}% 0.1 ${hue % 360})`;
}

const swatch = (colour, label) => make('span', make('span.swatch', {style: {background: colour}}), label);
const badge = (text, kind) => make(kind ? `span.badge.${kind}` : 'span.badge', text);
const card = (heading, ...children) => make('div.card', make('h3', heading), children);
const notesWidth = () => byId('notes').clientWidth - 30;

// Returns a canvas of this size in CSS pixels, and its context, sharp on any screen.
function makeCanvas(width, height, label) {
  const scale = window.devicePixelRatio;
  const canvas = make('canvas', {
    width: Math.ceil(width * scale), height: Math.ceil(height * scale), tabindex: 0, role: 'img', 'aria-label': label,
    style: {width: `${width}px`, height: `${height}px`},
  });
  const context = canvas.getContext('2d');
  context.scale(scale, scale);
  return [canvas, context];
}

// Lets the pointer and the arrow keys move a cursor over a grid. `visit` gets its row and column.
function followCursor(canvas, {rows, columns, cellWidth, cellHeight, cursor}, visit) {
  const move = (row, column) => visit(clamp(row, 0, rows - 1), clamp(column, 0, columns - 1));
  canvas.onpointermove = canvas.onpointerdown = event => {
    const box = canvas.getBoundingClientRect();
    move(Math.floor((event.clientY - box.top) / cellHeight), Math.floor((event.clientX - box.left) / cellWidth));
  };
  canvas.onkeydown = event => {
    const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (!step) return;
    event.preventDefault();
    move(cursor.row + step[0], cursor.column + step[1]);
  };
}
