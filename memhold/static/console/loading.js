// Waiting, failing, retrying and paging, for every screen.

import { fill, h } from "./dom.js";
import { button } from "./widgets.js";

/** @param {unknown} error @param {() => unknown} [retry] */
export const problem = (error, retry) =>
  h(
    "div",
    { class: "banner bad problem", role: "alert" },
    h("p", {}, error instanceof Error ? error.message : String(error)),
    retry && button("Try again", retry),
  );

const waiting = () => h("p", { class: "waiting", role: "status" }, "Loading…");

/**
 * A region that shows what `read` returns. Each new reading removes the old one first, so nothing stale outlives a failure.
 * @param {() => Promise<Child>} read
 */
export function loaded(read) {
  const node = h("div", { class: "stack", tabindex: -1 });
  let readings = 0;
  async function refresh() {
    const reading = ++readings;
    if (node.contains(document.activeElement)) node.focus();
    fill(node, waiting());
    const content = await read().catch((error) => problem(error, refresh));
    if (reading === readings) fill(node, content);
  }
  refresh();
  return { node, refresh };
}

/**
 * A table that grows a page at a time. A failure keeps the rows and the cursor.
 * @template Row
 * @param {object} options
 * @param {string} options.name
 * @param {string[]} options.columns
 * @param {(cursor: unknown) => Promise<Page<Row>>} options.read
 * @param {(row: Row) => Child[]} options.cells
 * @param {Child} options.empty Shown only once the last page has come and no page had a row.
 * @param {string} [options.more]
 * @param {number} [options.patience] For how many milliseconds to go on past empty pages unasked.
 */
export function paged({ name, columns, read, cells, empty, more = "Show more", patience = 3000 }) {
  const body = h("tbody");
  const head = h(
    "tr",
    {},
    columns.map((column) => h("th", { scope: "col" }, h("span", { "data-column": column }, column))),
  );
  const table = h("table", { "aria-label": name, hidden: true }, h("thead", {}, head), body);
  const foot = h("div", { class: "foot", tabindex: -1 });
  const node = h("section", { class: "card list", "data-list": name }, table, foot);
  /** @type {unknown} */
  let cursor = null;

  /** @param {Row} row */
  const draw = (row) =>
    h(
      "tr",
      { tabindex: -1 },
      cells(row).map((cell, at) => h("td", { "data-label": columns[at] }, h("div", {}, cell))),
    );

  async function nextRows() {
    const started = performance.now();
    for (;;) {
      const page = await read(cursor);
      cursor = page.next;
      if (page.rows.length || !cursor || performance.now() - started >= patience) return page.rows.map(draw);
    }
  }

  /** @param {number} added */
  function footing(added) {
    const shown = body.rows.length;
    if (!shown && !cursor) return empty;
    const rest = !cursor
      ? ""
      : added
        ? ", and more remain"
        : ". Nothing matched in the part just examined, and more remains";
    return [
      h("p", { role: "status" }, `${shown.toLocaleString()} shown${rest}.`),
      Boolean(cursor) && button(more, extend),
    ];
  }

  async function extend() {
    const hadFocus = foot.contains(document.activeElement);
    if (hadFocus) foot.focus();
    fill(foot, waiting());
    /** @type {HTMLElement[]} */
    let added = [];
    try {
      added = await nextRows();
      body.append(...added);
      table.hidden = !body.rows.length;
      fill(foot, footing(added.length));
      node.dispatchEvent(new Event("rows", { bubbles: true }));
    } catch (error) {
      fill(foot, problem(error, extend));
    }
    if (document.activeElement === foot) (added[0] ?? foot.querySelector("button"))?.focus();
  }

  extend();
  return node;
}

/**
 * A form that runs one submission at a time, and shows a failure without losing what was typed.
 * @param {(submitter: HTMLElement | null) => Promise<unknown>} submit @param {Child} fields @param {Child} actions
 */
export function form(submit, fields, actions) {
  const failure = h("div", { class: "slot" });
  const node = h("form", { class: "stack" }, fields, failure, h("div", { class: "actions" }, actions));
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    fill(failure);
    await submit(event.submitter).catch((error) => fill(failure, problem(error)));
    node.ariaBusy = null;
  });
  return node;
}
