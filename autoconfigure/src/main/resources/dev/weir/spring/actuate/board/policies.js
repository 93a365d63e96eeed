// The table of policies. Every policy has a history, but only the rows shown are drawn.

const PAGE_SIZE = 25;
const withTiers = policy => [policy, ...(policy.tiers ?? [])];
const KINDS = {
  all: () => true,
  refusing: (policy, run) => run.series(policy.name).growth('refused') > 0,
  shadow: policy => withTiers(policy).some(part => part.inForce.shadow),
  overridden: policy => withTiers(policy).some(part => part.override),
};
const byName = new Intl.Collator('en', { numeric: true }).compare;
const policyPanel = partsOf(byId('policies'));
let rowsWanted = PAGE_SIZE;

/** The row of a policy, or of one of its tiers. */
function createRow({ tier }) {
  const element = fromTemplate('row');
  const row = partsOf(element);
  const draw = tier ? undefined : chartIn(row.chart, AVERAGE_MS);
  element.classList.toggle('tier', Boolean(tier));
  function show({ run, policy, tier }) {
    const { name, totals, inForce, configured, override } = tier ?? policy;
    const series = run.series(policy.name, tier?.name);
    const changed = termsText(inForce) !== termsText(configured);
    setText(row.name, name);
    setText(row.limits, inForce.limits);
    row.shadow.hidden = !inForce.shadow;
    row.overridden.hidden = !override;
    setText(row.overridden, override?.problem ? 'Override not applied' : 'Overridden');
    say(row.configured, (override || changed) && `Configured: ${termsText(configured)}`);
    if (!tier) {
      const algorithm = policy.algorithm !== 'token-bucket' && policy.algorithm;
      setText(row.about, joined(policy.paths?.join(', '), policy.key));
      say(row.method, joined(algorithm, policy.blockFor && `blocks for ${policy.blockFor}`));
      setText(row.top, `${compact(draw(series, run.span))}/s`);
    }
    for (const outcome of OUTCOMES) {
      const rate = series.current(outcome);
      const unused = outcome === 'shadowRefused' && !inForce.shadow && !totals[outcome];
      row[outcome].classList.toggle('active', rate > 0);
      row[outcome].classList.toggle('unused', unused);
      setText(row[outcome].firstChild, unused || rate === undefined ? '–' : `${perSecond(rate)}/s`);
      setText(row[outcome].lastChild, unused ? '' : amount(totals[outcome]));
    }
    row.edit.hidden = !run.answer.writable;
    row.edit.setAttribute('aria-label', `Edit ${subject(policy.name, tier?.name)}`);
    row.edit.onclick = () => openEditor(policy, tier, run.answer.store);
  }
  return { element, show };
}

const setPolicyRows = keyedList(policyPanel.table, ({ policy }) => policy.name, () => {
  const element = document.createElement('tbody');
  const setRows = keyedList(element, ({ tier }) => tier?.name, createRow);
  const show = item => setRows([item, ...(item.policy.tiers ?? []).map(tier => ({ ...item, tier }))]);
  return { element, show };
});

function showPolicies(run) {
  const { policies, writable } = run.answer;
  const wanted = byId('filter').value.trim().toLowerCase();
  const words = policy => [...withTiers(policy).map(part => part.name), ...(policy.paths ?? [])];
  const matches = policies
    .filter(policy => KINDS[byId('kind').value](policy, run))
    .filter(policy => words(policy).some(word => word.toLowerCase().includes(wanted)))
    .map(policy => {
      const series = run.series(policy.name);
      return { run, policy, refused: series.growth('refused'), wouldRefuse: series.growth('shadowRefused') };
    })
    .sort((a, b) => b.refused - a.refused || b.wouldRefuse - a.wouldRefuse || byName(a.policy.name, b.policy.name));
  const shown = matches.slice(0, rowsWanted);
  setPolicyRows(shown);
  setText(policyPanel.span, `Last ${run.span.minutes} min`);
  setText(policyPanel.count, matches.length
    ? `${exact(shown.length)} of ${exact(policies.length)} shown, most refusals first. Under each rate is the total since start.`
    : policies.length ? 'No policy matches.' : 'No policy is defined.');
  policyPanel.more.hidden = shown.length === matches.length;
  byId('read-only').hidden = writable;
}

byId('filter').oninput = byId('kind').onchange = () => {
  rowsWanted = PAGE_SIZE;
  render();
};
policyPanel.more.onclick = () => {
  rowsWanted += PAGE_SIZE;
  render();
};
