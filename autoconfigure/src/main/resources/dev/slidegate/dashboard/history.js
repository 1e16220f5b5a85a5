// Turns the endpoint's running totals into five minutes of samples for each policy.

const HISTORY_MS = 300_000;
const STALE_MS = 2500;

const histories = new Map();

const rejections = policy => Object.values(policy.rejections).reduce((sum, count) => sum + count, 0);

// Nothing is known of a time without answers, or across a restart, which lowers the totals.
function remember(policy, time) {
  const history = histories.get(policy.name) ?? { samples: [] };
  const before = history.policy;
  history.samples = history.samples.filter(sample => time - sample.time <= HISTORY_MS);
  if (!before || time - history.time > STALE_MS || policy.admissions < before.admissions || rejections(policy) < rejections(before)) {
    history.run = time;
  } else if (time - history.time < 500) {
    return; // The extra poll after a write is too soon to give a fair rate.
  } else {
    const rate = count => (count(policy) - count(before)) * 1000 / (time - history.time);
    history.samples.push({
      time,
      run: history.run,
      admitted: rate(each => each.admissions),
      refused: rate(rejections),
      shadow: rate(each => each.shadowRejections),
      overflow: rate(each => each.keys.overflow),
      ...policy.queue,
    });
  }
  histories.set(policy.name, Object.assign(history, { policy, time }));
}

function breakHistories() {
  histories.forEach(history => { history.policy = null; });
}

const samplesOf = policy => histories.get(policy.name).samples;

