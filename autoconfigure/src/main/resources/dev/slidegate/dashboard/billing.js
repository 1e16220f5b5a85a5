// A key's days, balance and top-ups, and the export of all keys' days.

const DAYS = 31;
const DAY_MS = 86_400_000;
const PAID_FROM = ['quota', 'credits', 'overage'];
const dayAndMonth = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });

const days = new Latest(({ policy, ...query }) => api.usage(policy, query));
const isoDate = time => new Date(time).toISOString().slice(0, 10);

// The date in a zone, as midnight UTC.
function todayIn(zone) {
  const parts = Object.fromEntries(formatIn(zone, { year: 'numeric', month: 'numeric', day: 'numeric' }, 'en').formatToParts().map(part => [part.type, part.value]));
  return Date.UTC(parts.year, parts.month - 1, parts.day);
}

// Where the key's zone is not known, the one that is furthest ahead leaves no day out.
const lastDayOf = reading => todayIn(reading.usage.rates.find(rate => rate.zone)?.zone ?? 'Pacific/Kiritimati');

function daysQuestion(reading) {
  if (!reading?.settings.history || !reading.subject.key) return undefined;
  const last = lastDayOf(reading);
  return { policy: reading.name, key: reading.subject.key, from: isoDate(last - (DAYS - 1) * DAY_MS), to: isoDate(last) };
}

function showDays(reading) {
  const last = lastDayOf(reading);
  const columns = Array.from({ length: DAYS }, (_, index) => {
    const time = last - (DAYS - 1 - index) * DAY_MS;
    const { used = 0, fromCredits: credits = 0, overage = 0 } = days.value.items.find(day => day.date === isoDate(time)) ?? {};
    return {
      figures: { quota: used - credits - overage, credits, overage },
      tick: index % 9 === 1 && dayAndMonth.format(time),
      text: `${dayAndMonth.format(time)}: ${joined(`${whole.format(used)} used`, credits && `${whole.format(credits)} from credits`, overage && `${whole.format(overage)} overage`)}`,
    };
  });
  PAID_FROM.forEach(name => put($(`days-${name}`), whole.format(sum(columns, day => figure(day, name)))));
  drawColumns($('days-chart'), columns, PAID_FROM);
}

function showAccount(reading) {
  const { usage: { credits }, topUps = [] } = reading;
  show($('days'), days.value);
  if (days.value) showDays(reading);
  show($('account'), credits !== undefined);
  show($('top-up'), credits !== undefined);
  put($('balance'), counted(credits ?? 0, 'credit'));
  showWrites($('top-ups'), topUps.map(({ at, id, amount, balance }) =>
    ({ at, what: `${amount < 0 ? '' : '+'}${whole.format(amount)}`, note: `${id} · left a balance of ${whole.format(balance)}` })));
}

onSubmit('export', async () => {
  const [policy, from, to] = [report.name, $('export-from').value, $('export-to').value];
  const download = `${policy}-${from}-${to}.csv`;
  giveAnswer('export-answer', { message: 'Exporting…' });
  const outcome = await api.csv(policy, { from, to }).then(csv => {
    const href = URL.createObjectURL(csv);
    Object.assign(document.createElement('a'), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), MINUTE_MS);
    return { message: `Saved ${download}.` };
  }, error => ({ error }));
  giveAnswer('export-answer', outcome, { fields: [$('export-from'), $('export-to')] });
});

$('export-to').value = isoDate(todayIn());
$('export-from').value = `${isoDate(todayIn()).slice(0, 8)}01`;

