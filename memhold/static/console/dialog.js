// Modal dialogs. One at a time; it goes with the screen that opened it.

import { reload } from "./address.js";
import { fill, h } from "./dom.js";
import { form } from "./loading.js";
import { button } from "./widgets.js";

/** @param {string} title @param {() => unknown} [afterwards] Runs on closing if anything was submitted, since even a failure may have changed something. */
export function openDialog(title, afterwards = reload) {
  let wasSubmitted = false;
  const content = h("div", { class: "stack" });
  const node = h("dialog", { "aria-labelledby": "dialog-title" }, h("h2", { id: "dialog-title" }, title), content);
  // Closing it halfway through a request would hide the outcome, which may be a secret that is sent only once.
  const isBusy = () => Boolean(node.querySelector("[aria-busy]"));
  node.addEventListener("keydown", (event) => event.key === "Escape" && isBusy() && event.preventDefault());
  node.addEventListener("submit", () => (wasSubmitted = true));
  node.addEventListener("close", () => {
    node.remove();
    if (wasSubmitted) afterwards();
  });
  document.querySelector("main")?.append(node);

  /** @param {Child[]} children */
  function show(...children) {
    fill(content, children);
    if (!node.open && node.isConnected) node.showModal();
    /** @type {HTMLElement | null} */ (content.querySelector("input, select, button"))?.focus();
  }
  const cancel = () => button("Cancel", () => isBusy() || node.close());

  return {
    /** @param {Child} fields @param {string} action @param {() => Promise<unknown>} submit */
    ask: (fields, action, submit, tone = "primary") =>
      show(form(submit, fields, [cancel(), h("button", { class: tone }, action)])),
    /** @param {Child[]} children */
    tell: (...children) =>
      show(
        children,
        h(
          "div",
          { class: "actions" },
          button("Done", () => node.close(), { class: "primary" }),
        ),
      ),
    close: () => node.close(),
  };
}
