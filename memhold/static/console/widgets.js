// The small parts that every screen is made of.

import { go } from "./address.js";
import { h } from "./dom.js";

/** @param {string} title @param {Child} purpose @param {Child[]} actions */
export const heading = (title, purpose, ...actions) =>
  h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", {}, purpose)),
    h("div", { class: "actions" }, actions),
  );

/** @param {string} label @param {() => unknown} onclick @param {Record<string, unknown>} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** A row's button. Its name says whose it is. @param {string} label @param {string} subject @param {() => unknown} onclick */
export const rowButton = (label, subject, onclick) =>
  button(label, onclick, { class: "quiet", "aria-label": `${label} ${subject}` });

/** @param {string} href @param {Child[]} children */
export const link = (href, ...children) => h("a", { href }, children);

/** @param {Tone} tone @param {string} text */
export const pill = (tone, text) => h("span", { class: `pill ${tone}` }, text);

/** A second, softer line. @param {Child[]} children */
export const note = (...children) => h("span", { class: "note" }, children);

/** @param {Tone} tone @param {string} title @param {Child[]} explanation */
export const banner = (tone, title, ...explanation) =>
  h("div", { class: `banner ${tone}` }, h("strong", {}, title), h("p", {}, explanation));

/** @param {string} title @param {Child[]} advice What to do next. */
export const emptyState = (title, ...advice) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => h("section", { class: "card padded" }, h("h2", {}, title), children);

/** @param {string} title @param {Child[]} children */
export const expandable = (title, ...children) =>
  h("details", { class: "card" }, h("summary", {}, title), h("div", { class: "stack" }, children));

/** @param {unknown} value */
export const json = (value) => h("pre", {}, JSON.stringify(value, null, 2));

/** @param {Record<string, Child>} values Empty ones are left out. */
export const facts = (values) =>
  h(
    "dl",
    {},
    Object.entries(values).map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** @param {string} label @param {[name: string, href: string, isCurrent: boolean][]} choices */
export const tabs = (label, choices) =>
  h(
    "nav",
    { class: "tabs", "aria-label": label },
    choices.map(([name, href, isCurrent], index) =>
      h("a", { href, id: `tab-${index}`, "aria-current": isCurrent && "true" }, name),
    ),
  );

let fields = 0;

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id ||= `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("span", { class: "note", id: `${control.id}-hint` }, hint),
  );
}

/** @param {Record<string, unknown>} attributes */
export const input = (attributes = {}) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** @param {[value: string, label: string][]} choices @param {Record<string, unknown>} attributes */
export const select = (choices, attributes = {}) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value }, label)),
  );

/** @param {string} label @param {HTMLInputElement} box */
export const choice = (label, box) => h("label", { class: "choice" }, box, label);

/** @param {string} label @param {string | undefined} text @param {(text?: string) => string} addressOf */
export function search(label, text, addressOf) {
  const box = input({ type: "search", id: "search", value: text, placeholder: label, "aria-label": label });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go(addressOf(box.value.trim()));
  };
  return h(
    "form",
    { class: "search", role: "search", onsubmit },
    box,
    h("button", { id: "find" }, "Search"),
    text && button("Clear search", () => go(addressOf()), { class: "quiet" }),
  );
}
