// Keeps the keyboard's place when the focused control is redrawn, removed or hidden.

const inSight = (element) => element.checkVisibility() && element.offsetHeight > 0;

function focusAround(lost, ancestors) {
  const around = ancestors.find(inSight);
  const isTwin = (other) => inSight(other) && other.isEqualNode(lost);
  const twins = [...around.querySelectorAll(lost.localName)].filter(isTwin);
  const heir = twins.length === 1 ? twins[0] : around;
  if (heir.tabIndex < 0 && !heir.hasAttribute("tabindex")) {
    heir.tabIndex = -1;
    heir.addEventListener("blur", () => heir.removeAttribute("tabindex"), { once: true });
  }
  heir.focus({ preventScroll: true });
}

export function keepFocus() {
  // The control, then its ancestors, which a removed element no longer knows.
  let trail = [];
  document.addEventListener("focusin", (event) => {
    if (event.target.closest("dialog")) return;
    trail = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  document.addEventListener("pointerdown", ({ target }) => {
    if (!target.closest("dialog")) trail = [];
  });
  new MutationObserver(() => {
    const [control, ...ancestors] = trail;
    if (!control || control.checkVisibility() || document.querySelector("dialog[open]")) return;
    focusAround(control, ancestors);
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden"] });
}
