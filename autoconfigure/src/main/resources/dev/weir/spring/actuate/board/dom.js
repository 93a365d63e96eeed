// Text reaches the page only through textContent. The Content-Security-Policy forbids the other ways.

const byId = id => document.getElementById(id);
const fromTemplate = id => byId(id).content.firstElementChild.cloneNode(true);

/** The elements under root that have a data-part, by that name. */
const partsOf = root =>
  Object.fromEntries([...root.querySelectorAll('[data-part]')].map(part => [part.dataset.part, part]));

/** Leaves equal text alone, so that a selection in it survives a refresh. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows the element if there is text for it. */
function say(element, text) {
  setText(element, text || '');
  element.hidden = !text;
}

function setState(element, text, bad) {
  setText(element, text);
  element.classList.toggle('bad', bad);
}

/** Fills a description list from [term, text] pairs, leaving out those with no text. */
function setFacts(list, pairs) {
  const texts = pairs.filter(([, text]) => text).flat();
  while (list.children.length > texts.length) list.lastChild.remove();
  texts.forEach((text, i) =>
    setText(list.children[i] ?? list.appendChild(document.createElement(i % 2 ? 'dd' : 'dt')), text));
}

/**
 * Returns a function that keeps one child of parent for each item, in order. `create` returns
 * {element, show(item)}. Moving an element drops its focus, so the others move round the one that
 * has it, and it outlives its item until the focus leaves.
 */
function keyedList(parent, keyOf, create) {
  const views = new Map();
  return items => {
    const focused = element => element.contains(document.activeElement);
    const wanted = new Map(items.map(item => [keyOf(item), item]));
    for (const [key, { element }] of views) {
      if (!wanted.has(key) && !focused(element)) {
        element.remove();
        views.delete(key);
      }
    }
    let next = null;
    for (const [key, item] of [...wanted].reverse()) {
      if (!views.has(key)) views.set(key, create(item));
      const { element, show } = views.get(key);
      show(item);
      const placed = element.parentNode === parent && element.nextSibling === next;
      if (!placed && !focused(element)) parent.insertBefore(element, next);
      next = element;
    }
  };
}

/** Returns a function that sets a select's options from [value, label] pairs, and keeps its choice. */
function optionsOf(select) {
  let shown;
  return pairs => {
    const wanted = JSON.stringify(pairs);
    if (wanted === shown) return;
    shown = wanted;
    const chosen = select.value;
    select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value, false, value === chosen)));
  };
}

/** Runs one task at a time for an area, and shows a failure there. A disabled button would lose the focus. */
async function attempt(area, errorLine, task) {
  if (area.getAttribute('aria-busy') === 'true') return;
  area.setAttribute('aria-busy', 'true');
  say(errorLine, '');
  try {
    await task();
  } catch (failure) {
    say(errorLine, failure.message);
  } finally {
    area.removeAttribute('aria-busy');
  }
}
