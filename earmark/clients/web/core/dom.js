// Builds elements. Strings only ever become text nodes, so stored text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids style attributes, but not the style object.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** `h("p.note", {title}, "text", child)`: a tag with its classes, properties and children. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), properties, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function svg(tag, properties = {}, ...children) {
  return build(document.createElementNS(SVG, tag), properties, children);
}

/** Replaces an element's children. Falsy ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function icon(name) {
  const use = svg("use", { href: `#icon-${name}` });
  return svg("svg", { class: "icon", "aria-hidden": "true" }, use);
}

export function byId(id) {
  return document.getElementById(id);
}

const CONTROLS = "a, button, input, summary";
const drawn = new WeakMap();

/** Gives a function that, if redrawing took the focus from `list`, puts it in the same place. */
function holdFocus(list) {
  const focused = document.activeElement;
  const place = list.contains(focused) ? [...list.querySelectorAll(CONTROLS)].indexOf(focused) : -1;
  return () => {
    if (place < 0 || document.activeElement === focused) return;
    const controls = list.querySelectorAll(CONTROLS);
    const heir = controls[place] ?? controls[controls.length - 1];
    heir?.focus({ preventScroll: true });
  };
}

/** Shows `items` in a list, redrawing only those that changed, so focus and selection survive. */
export function sync(list, items, draw) {
  const before = drawn.get(list) ?? new Map();
  const after = new Map();
  const restoreFocus = holdFocus(list);
  for (const item of items) {
    const data = JSON.stringify(item);
    const old = before.get(item.id);
    after.set(item.id, old?.data === data ? old : { data, element: draw(item, !old) });
  }
  for (const [id, old] of before) {
    if (after.get(id) !== old) old.element.remove();
  }
  let next = list.firstElementChild;
  for (const { element } of after.values()) {
    if (element === next) next = next.nextElementSibling;
    else list.insertBefore(element, next);
  }
  drawn.set(list, after);
  restoreFocus();
}
