// Making and dropping overrides. The dialog is filled when it opens, and no refresh touches it.

const editor = partsOf(byId('editor'));
const editorForm = byId('editor').querySelector('form');

function openEditor(policy, tier, store) {
  const { inForce, configured, override } = tier ?? policy;
  const { limits, shadow } = editorForm.elements;
  const name = subject(policy.name, tier?.name);
  setText(editor.title, `Edit ${name}`);
  setFacts(editor.facts, [['Configured', termsText(configured)], ['In force', termsText(inForce)]]);
  setText(editor.reach, store.shared
    ? 'An override reaches every instance, and holds until it is dropped.'
    : 'An override holds on this instance alone, until it is dropped or the instance stops.');
  say(editor.error, '');
  limits.value = inForce.limits;
  shadow.checked = inForce.shadow;
  editor.drop.hidden = !override;

  const finish = task => attempt(editorForm, editor.error, async () => {
    try {
      announce(await task());
    } catch (failure) {
      if (byId('editor').open) throw failure;
      announce(`Editing ${name} failed. ${failure.message}`, true);
    }
    byId('editor').close();
    refresh();
  });
  editorForm.onsubmit = event => {
    event.preventDefault();
    // A field that nobody has changed is left out, so that it goes on following the configuration.
    const typed = Object.entries({ limits: limits.value.trim(), shadow: shadow.checked });
    const terms = typed.filter(([field, value]) => value !== inForce[field]);
    finish(async () => {
      if (terms.length === 0) return `Nothing was changed in ${name}.`;
      const answer = await server.override(policy.name, tier?.name, Object.fromEntries(terms));
      const changed = tier ? answer.tiers.find(other => other.name === tier.name) : answer;
      return `Overrode ${name}: ${termsText(changed.inForce)}.`;
    });
  };
  editor.drop.onclick = () => finish(() => drop(policy.name, tier?.name));
  byId('editor').showModal();
  limits.select();
}

/** Lists stored overrides that this instance cannot apply. They may name no policy that has a row. */
const setUnapplied = keyedList(byId('unapplied'), ({ policy, tier, problem }) => [policy, tier, problem].join('\n'), () => {
  const element = fromTemplate('unapplied-override');
  const line = partsOf(element);
  function show({ policy, tier, problem, writable }) {
    const name = subject(policy, tier);
    setText(line.text, `The override of ${name} does not apply on this instance: ${problem}`);
    line.drop.hidden = !writable;
    line.drop.onclick = () => attempt(element, line.error, async () => {
      announce(await drop(policy, tier));
      line.drop.blur();
      refresh();
    });
  }
  return { element, show };
});

async function drop(policy, tier) {
  await server.drop(policy, tier);
  return `Dropped the override of ${subject(policy, tier)}.`;
}

editor.cancel.onclick = () => byId('editor').close();
