// Draws samples as SVG. A sample has a `time` in milliseconds, and a number for each series.
// A series is the name of that number, and also the class that gives it its colour.
// Samples of one `run` are joined by a line, and there is a gap between runs.

const MIN_SPAN_MS = 30_000;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

// The smallest round number, with a round half, that no value exceeds.
function ceiling(samples, series) {
  const highest = Math.max(2, ...samples.flatMap(sample => series.map(name => sample[name])));
  const power = 10 ** Math.floor(Math.log10(highest));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= highest);
}

// Paths in a box of 100 by 100. A series that never leaves zero would only hide the others.
function curves(samples, series, top, spanMs) {
  const x = sample => (100 - 100 * (samples.at(-1).time - sample.time) / spanMs).toFixed(2);
  const runs = [...new Set(samples.map(sample => sample.run))].map(run => samples.filter(sample => sample.run === run));
  return series.filter(name => samples.some(sample => sample[name] > 0)).map(name => {
    const line = run => `M${run.map(sample => `${x(sample)},${(100 - 100 * sample[name] / top).toFixed(2)}`).join('L')}`;
    return svg('g', { class: name },
      svg('path', { class: 'area', d: runs.map(run => `${line(run)}V100H${x(run[0])}Z`).join('') }),
      svg('path', { class: 'curve', d: runs.map(line).join('') }));
  });
}

function drawSpark(target, history, series) {
  const samples = history.filter(sample => history.at(-1).time - sample.time <= MIN_SPAN_MS);
  target.replaceChildren(...curves(samples, series, ceiling(samples, series), MIN_SPAN_MS));
}

// The time axis grows with the history, so a page just opened is not mostly empty.
function drawChart(target, samples, series) {
  const top = ceiling(samples, series);
  const spanMs = Math.max(MIN_SPAN_MS, samples.length ? samples.at(-1).time - samples[0].time : 0);
  const label = (text, place) => svg('text', place, text);
  const grid = [0, 50, 100].flatMap(percent => [
    svg('line', { x1: 0, x2: '100%', y1: `${percent}%`, y2: `${percent}%` }),
    label(compact.format(top * (100 - percent) / 100), { x: -8, y: `${percent}%`, dy: 4, 'text-anchor': 'end' }),
  ]);
  target.replaceChildren(
    svg('svg', {}, ...grid,
      label(`${duration(Math.round(spanMs / 1000))} ago`, { x: 0, y: '100%', dy: 18 }),
      label('now', { x: '100%', y: '100%', dy: 18, 'text-anchor': 'end' })),
    svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' }, ...curves(samples, series, top, spanMs)));
}

