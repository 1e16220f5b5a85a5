// The server's history as charts, and the moment that is chosen in them.

const MINUTE_MS = 60_000;
const COUNTS = ['admissions', 'rejections', 'shadow-rejections', 'overflows'];
const SPANS = {
  '5m': { name: 'the last 5 minutes', step: '10 seconds', stepMs: 10_000, steps: 30, tickMs: MINUTE_MS, ageMs: 1500 },
  '1h': { name: 'the last hour', step: 'minute', stepMs: MINUTE_MS, steps: 60, tickMs: 10 * MINUTE_MS, ageMs: 5000 },
  '1d': { name: 'the last day', step: '15 minutes', stepMs: 15 * MINUTE_MS, steps: 96, tickMs: 180 * MINUTE_MS, ageMs: 30_000 },
};

const past = new Latest(({ policy, ...query }) => api.history(policy, query));
let chosenSpan = '5m';
let moment = null; // The start of the chosen step.
let points = [];

// Past its last five minutes, history is kept only for the whole fleet.
const spanName = () => chosenInstance() ? '5m' : chosenSpan;
const span = () => SPANS[spanName()];

function pointsOf({ now, minutes }) {
  const { stepMs, steps, tickMs } = span();
  const first = (Math.floor(Date.parse(now) / stepMs) - steps + 1) * stepMs;
  const all = Array.from({ length: steps }, (_, index) => {
    const start = first + index * stepMs;
    const onTick = (start - new Date(start).getTimezoneOffset() * MINUTE_MS) % tickMs === 0;
    return { start, figures: {}, tick: onTick && timeOfDay.format(start) };
  });
  for (const part of minutes.flatMap(minute => (stepMs < MINUTE_MS && minute.steps) || minute)) {
    const figures = all[Math.floor((Date.parse(part.start) - first) / stepMs)]?.figures ?? {};
    for (const [name, value] of Object.entries(part.figures)) {
      figures[name] = COUNTS.includes(name) ? (figures[name] ?? 0) + value : Math.max(figures[name] ?? 0, value);
    }
  }
  for (const point of all) {
    const shadow = figure(point, 'shadow-rejections');
    point.figures.admitted = Math.max(0, figure(point, 'admissions') - shadow);
    point.text = `${when(point.start)}: ${joined(`${whole.format(figure(point, 'admissions'))} admitted`,
      figure(point, 'rejections') && `${whole.format(figure(point, 'rejections'))} refused`, shadow && `would refuse ${whole.format(shadow)}`)}`;
  }
  return all;
}

function showHistory() {
  const { stepMs, steps, step } = span();
  points = past.value ? pointsOf(past.value) : [];
  for (const button of $('spans').children) {
    button.setAttribute('aria-pressed', button.value === spanName());
    button.disabled = Boolean(chosenInstance()) && button.value !== '5m';
  }
  put($('chart-title'), `Calls per ${step}. Choose a column to see who was stopped. Dots are writes.`);
  const chosen = points.findIndex(point => point.start === moment);
  const marks = report.audit
    .map(entry => ({ place: (Date.parse(entry.at) - points[0]?.start) / (stepMs * steps), text: `${when(entry.at)}: ${localised(entry.what)}` }))
    .filter(({ place }) => place >= 0 && place <= 1);
  drawColumns($('traffic-chart'), points, ['admitted', 'shadow-rejections', 'rejections'], { marks, chosen });
  Object.entries({ valuemax: steps - 1, valuenow: chosen < 0 ? steps - 1 : chosen, valuetext: points[chosen]?.text ?? 'now' })
    .forEach(([name, value]) => $('traffic-chart').setAttribute(`aria-${name}`, value));
  // Not every instance has told of the newest step yet.
  drawLines($('queue-chart'), points, ['queue-length', 'waiting'], steps - 1);
  const adapts = points.some(point => figure(point, 'concurrency-limit'));
  show($('concurrency'), adapts || points.some(point => figure(point, 'in-flight')));
  show($('found-limit'), adapts);
  drawLines($('concurrency-chart'), points, ['concurrency-limit', 'in-flight'], steps - 1);
  showMoment(points[chosen]);
}

// Keys are kept by the minute, so a shorter step shows those of its minute.
function showMoment(point) {
  show($('moment'), point);
  if (!point) return;
  const start = Math.floor(point.start / MINUTE_MS) * MINUTE_MS;
  const end = start + Math.max(MINUTE_MS, span().stepMs);
  const within = instant => Date.parse(instant) >= start && Date.parse(instant) < end;
  const keys = new Map();
  for (const key of past.value.minutes.filter(minute => within(minute.start)).flatMap(minute => minute.mostRefused)) {
    keys.set(refusedIdentity(key), { ...key, refusals: key.refusals + (keys.get(refusedIdentity(key))?.refusals ?? 0) });
  }
  put($('moment-title'), point.text);
  put($('moment-text'), `${keys.size ? 'Stopped most' : 'No key is noted as stopped'} from ${timeOfDay.format(start)} to ${timeOfDay.format(end)}${keys.size ? ':' : '.'}`);
  showRefused('moment-keys', [...keys.values()].sort((one, other) => other.refusals - one.refusals).slice(0, 10));
  showWrites($('moment-writes'), report.audit.filter(entry => within(entry.at)));
}

function chooseMoment(index) {
  moment = points[index]?.start ?? null;
  showAll();
}

$('spans').onclick = ({ target }) => {
  if (!target.value) return;
  chosenSpan = target.value;
  moment = null;
  refresh();
};

$('traffic-chart').onclick = event => {
  const { left, width } = $('traffic-chart').getBoundingClientRect();
  chooseMoment(Math.floor(points.length * (event.clientX - left) / width));
  $('moment').scrollIntoView({ block: 'nearest' });
};

$('traffic-chart').onkeydown = event => {
  const last = points.length - 1;
  const index = points.findIndex(point => point.start === moment);
  const next = { ArrowLeft: index < 0 ? last : Math.max(0, index - 1), ArrowRight: index < 0 ? last : Math.min(last, index + 1), Home: 0, End: last, Escape: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  chooseMoment(next);
};

$('close-moment').onclick = () => {
  $('traffic-chart').focus();
  chooseMoment(-1);
};

