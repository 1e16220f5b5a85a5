// One customer under every policy.

const found = new Latest(text => withOrWithoutSpaces(subjectOf(text), api.search, result => Object.keys(result.policies).length));
let searchedText;
let keyToWatch; // For the policy that a result is about to open.

function foundText({ policies, unreadable }) {
  if (unreadable.length) return `Not known for ${unreadable.join(', ')}: the store does not answer.`;
  return !Object.keys(policies).length && 'Never seen: no policy counts anything for this key now. Check its spelling and letter case.';
}

function showFound() {
  show($('found'), searchedText !== undefined);
  if (searchedText === undefined) return;
  const result = found.error ? undefined : found.value;
  put($('found-title'), `"${searchedText}" under all policies`);
  putOrHide($('found-text'), found.error?.message ?? (result ? foundText(result) : 'Looking…'));
  const readings = Object.values(result?.policies ?? {}).sort((one, other) => isRefused(other) - isRefused(one));
  showRows('found-list', readings, reading => reading.name, reading => {
    const [count, tone] = verdictOf(reading);
    return {
      name: reading.name,
      count,
      tone,
      about: joined(...reading.usage.rates.map(rate => `${rate.window}: ${usedOf(rate)}`), reading.keyOverrides.length && 'overridden'),
      current: reading.name === report?.name,
      open() {
        const text = result.subject.key ?? result.subject.label;
        if (reading.name === nameInAddress()) return watch(text);
        keyToWatch = text;
        location.hash = encodeURIComponent(reading.name);
      },
    };
  });
}

$('search').onsubmit = () => {
  searchedText = $('search-key').value;
  refresh(0);
};

$('close-found').onclick = () => {
  $('search-key').focus();
  searchedText = undefined;
  refresh();
};

