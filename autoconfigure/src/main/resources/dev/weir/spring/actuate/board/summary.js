// The top of the page: the instance, its decisions and its store.

const STORE_NAMES = { memory: 'Memory', redis: 'Redis', peers: 'Peers', custom: 'Custom' };
const traffic = partsOf(byId('traffic'));
const drawTraffic = chartIn(traffic.chart);
const storePanel = partsOf(byId('store'));
const setInstances = optionsOf(byId('instances'));

function showTraffic(run) {
  for (const outcome of OUTCOMES) {
    setText(traffic[outcome].querySelector('b'), perSecond(run.series().current(outcome)));
    setText(traffic[outcome].querySelector('small'), compact(run.answer.totals[outcome]));
  }
  const { from, to } = run.span;
  const top = drawTraffic(run.series(), run.span);
  setText(traffic.top, `${compact(top)}/s`);
  setText(traffic.middle, compact(top / 2));
  setText(traffic.from, clockTime(from));
  setText(traffic.half, clockTime((from + to) / 2));
  setText(traffic.to, clockTime(to));
}

function showStore({ store, policies }) {
  setState(storePanel.state, store.degraded ? 'Degraded' : 'Healthy', store.degraded);
  byId('degraded').hidden = !store.degraded;
  const overridden = policies.filter(KINDS.overridden).length;
  setFacts(storePanel.facts, [
    ['Type', STORE_NAMES[store.type] ?? store.type],
    ['Details', store.description],
    ['Counts', store.shared ? (store.degraded ? 'Shared, but not in full now' : 'Shared by all instances') : 'This instance’s alone'],
    ['Keys held', store.keys != null && `${exact(store.keys)} on this instance`],
    ['Members', store.members?.join(', ')],
    ['Overrides', overridden ? `On ${exact(overridden)} ${overridden === 1 ? 'policy' : 'policies'}` : 'None'],
  ]);
}

function showInstance({ runs, shown, change }) {
  const { instance, now, startedAt, writable } = shown.answer;
  setText(byId('instance'), joined(instance, `up ${duration(now - startedAt)}`));
  say(byId('access'), !writable && 'Read-only');
  setInstances([...runs.values()].map(({ id, answer }) => [id, `${answer.instance}, started ${clockTime(answer.startedAt)}`]));
  if (byId('instances').value !== shown.id) byId('instances').value = shown.id;
  byId('instances').hidden = runs.size < 2;

  const notes = [];
  if (change && performance.now() - change.at < SHORTEST_SPAN_MS) {
    notes.push(change.restarted
      ? `${change.from} restarted, so its totals and charts begin again.`
      : `${change.from} no longer answers here, so these are another instance’s figures.`);
  }
  if (runs.size > 1) {
    notes.push(`${runs.size} instances have answered at this address. The figures are those of the one chosen above,`
      + ' but a look-up or a change may reach any of them.');
  }
  say(byId('fleet'), notes.join(' '));
}
