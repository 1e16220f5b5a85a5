// Draws points as SVG. A point has `figures` by series, and a `tick` if the axis names it.
// A series' name is also the class that gives it its colour.

const TICK_PX = 64;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

const figure = (point, name) => point.figures[name] ?? 0;
const percent = share => `${(100 * share).toFixed(2)}%`;

// The smallest round number, with a round half, that no value exceeds.
function ceiling(values) {
  const highest = Math.max(2, ...values);
  const power = 10 ** Math.floor(Math.log10(highest));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= highest && (step * power) % 2 === 0);
}

const highestOf = (points, series) => ceiling(points.flatMap(point => series.map(name => figure(point, name))));

// Paths in a box of 100 by 100. A series that never leaves zero would only hide the others.
function curves(points, series, top, slots = points.length) {
  const x = index => (100 * (index + 0.5) / slots).toFixed(2);
  return series.filter(name => points.some(point => figure(point, name))).map(name => {
    const line = `M${points.map((point, index) => `${x(index)},${(100 - 100 * figure(point, name) / top).toFixed(2)}`).join('L')}`;
    return svg('g', { class: name }, svg('path', { class: 'area', d: `${line}V100H${x(0)}Z` }), svg('path', { class: 'curve', d: line }));
  });
}

function axes(points, top, widthPx) {
  const ticks = points.filter(point => point.tick);
  const stride = Math.ceil(TICK_PX * ticks.length / widthPx);
  const label = (text, place) => svg('text', place, text);
  return [
    ...[0, 0.5, 1].flatMap(share => [
      svg('line', { x1: 0, x2: '100%', y1: percent(share), y2: percent(share) }),
      label(compact.format(top * (1 - share)), { x: -8, y: percent(share), dy: 4, 'text-anchor': 'end' }),
    ]),
    ...points.flatMap((point, index) => ticks.indexOf(point) % stride === 0 && point.tick && index / points.length < 0.94
      ? [label(point.tick, { x: percent(index / points.length), y: '100%', dy: 18, 'text-anchor': 'middle' })] : []),
  ];
}

// Draws only what has changed, so that a tooltip stays open.
function redraw(target, data, children) {
  const shown = JSON.stringify([data, target.clientWidth]);
  if (target.shown !== shown) target.replaceChildren(...children());
  target.shown = shown;
}

function drawSpark(target, points, series) {
  redraw(target, points, () => curves(points, series, highestOf(points, series)));
}

// Only the first `known` points are drawn.
function drawLines(target, points, series, known) {
  const top = highestOf(points, series);
  redraw(target, [points, known], () => [
    svg('svg', {}, ...axes(points, top, target.clientWidth)),
    svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' }, ...curves(points.slice(0, known), series, top, points.length)),
  ]);
}

// Stacks the series. A mark has its `place` from 0 to 1, and a `text`.
function drawColumns(target, points, series, { marks = [], chosen = -1 } = {}) {
  const top = ceiling(points.map(point => sum(series, name => figure(point, name))));
  const width = 1 / points.length;
  const column = (point, index) => series.flatMap((name, layer) => figure(point, name) ? [svg('rect', {
    class: `column ${name}`,
    x: percent((index + 0.1) * width),
    width: percent(0.8 * width),
    y: percent(1 - sum(series.slice(0, layer + 1), below => figure(point, below)) / top),
    height: percent(Math.max(0.006, figure(point, name) / top)),
  }, svg('title', {}, point.text))] : []);
  redraw(target, [points, marks, chosen], () => [svg('svg', {},
    ...axes(points, top, target.clientWidth),
    ...chosen < 0 ? [] : [svg('rect', { class: 'chosen', x: percent(chosen * width), width: percent(width), y: 0, height: '100%' })],
    ...points.flatMap(column),
    ...marks.map(({ place, text }) => svg('g', { class: 'writes-mark' }, svg('title', {}, text),
      svg('line', { x1: percent(place), x2: percent(place), y1: 0, y2: '100%' }), svg('circle', { cx: percent(place), cy: 0, r: 4 }))))]);
}

