// Users' text only ever enters the page as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export function bar(name, share, figure, holds = false) {
  const mark = holds
    ? [element("span", { "aria-hidden": true }, " ✓"), element("span", { class: "unseen" }, " holds")]
    : [];
  return element(
    "li",
    { class: holds ? "holds" : "" },
    element("span", {}, element("bdi", {}, name), ...mark),
    element("span", { class: "track", "--share": share }),
    element("span", { class: "figure" }, figure),
  );
}

/** Fill a live region, unless it would only make a screen reader repeat itself. */
export function announce(region, ...children) {
  const next = element("div", {}, ...children);
  if (next.textContent !== region.textContent) region.replaceChildren(...next.childNodes);
}

export const showProblem = (message) => announce(byId("problem"), message);
