// The frame around the screens: which one the address means, and where the focus goes.

import { accessLog } from "./access-log.js";
import { accounts } from "./accounts.js";
import { address, here, reload } from "./address.js";
import { agents } from "./agents.js";
import { call, changeSignIn, send, signedIn } from "./api.js";
import { consumer } from "./consumer.js";
import { consumers } from "./consumers.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { keys } from "./keys.js";
import { memories } from "./memories.js";
import { memory } from "./memory.js";
import { brand, signIn } from "./sign-in.js";
import { button, emptyState, heading, link, note } from "./widgets.js";
import { workspaces } from "./workspaces.js";

const SECTIONS = ["memories", "workspaces", "agents", "consumers", "access"];
const CHECK_SIGN_IN_MILLIS = 15_000;

/** @type {Map<string, { section: string, draw: (values: Record<string, string>) => Child, isDetail?: boolean }>} */
const SCREENS = new Map([
  ["memories", { section: "memories", draw: memories }],
  ["memory", { section: "memories", draw: memory, isDetail: true }],
  ["workspaces", { section: "workspaces", draw: workspaces }],
  ["agents", { section: "agents", draw: agents }],
  ["consumers", { section: "consumers", draw: consumers }],
  ["consumer", { section: "consumers", draw: consumer, isDetail: true }],
  ["access", { section: "access", draw: keys }],
  ["access/accounts", { section: "access", draw: accounts }],
  ["access/log", { section: "access", draw: accessLog }],
]);

/** @typedef {{ hash: string, section?: string, isDetail?: boolean, main: HTMLElement }} View */
/** @type {View | null} */
let shown = null;
/** The list that a detail was opened from, with all the pages it had loaded. @type {(View & { row: string, top: number }) | null} */
let kept = null;

const unknown = () => [
  heading("Not found", "The console has no screen at this address."),
  emptyState("Check the address", link(address("memories"), "Go to Memories")),
];

async function signOut() {
  const ending = signedIn;
  changeSignIn(null);
  if (ending && !ending.isKey) await send(ending.token, "/api/v1/logout", null).catch(() => {});
}

/** A link to the present address would otherwise do nothing. @param {Event} event */
const reloadIfHere = ({ target }) => target instanceof HTMLAnchorElement && target.hash === location.hash && reload();

/** @param {SignIn} who @param {string} [current] */
const bar = (who, current) =>
  h(
    "header",
    { class: "bar" },
    button("Skip to content", () => document.querySelector("h1")?.focus(), { class: "skip" }),
    brand(),
    h(
      "nav",
      { "aria-label": "Console", onclick: reloadIfHere },
      SECTIONS.map((name) =>
        h("a", { href: address(name), "aria-current": name === current && "page" }, capital(name)),
      ),
    ),
    h(
      "div",
      { class: "who" },
      h("span", {}, who.name, note(who.company)),
      button("Sign out", signOut, { class: "quiet" }),
    ),
  );

/** @param {HTMLElement} main @param {string} hash */
const focusRow = (main, hash) => [...main.querySelectorAll("a")].find((each) => each.hash === hash)?.focus();

/** @param {string} [notice] */
function draw(notice) {
  if (!signedIn) {
    document.title = "Sign in · Memhold";
    fill(document.body, signIn(notice)).querySelector("input")?.focus();
    return;
  }
  if (!here().screen) history.replaceState(null, "", address("memories"));
  const { screen, values } = here();
  const { section, draw: content = unknown, isDetail } = SCREENS.get(screen) ?? {};
  const [before, hash, focused] = [shown, location.hash, document.activeElement?.id];
  const isSameSection = before !== null && before.section === section;

  if (!isSameSection) kept = null;
  else if (isDetail && !before.isDetail) kept = { ...before, row: hash, top: scrollY };
  const restored = isSameSection && before.isDetail && kept?.hash === hash ? kept : null;
  const way = kept?.hash ?? address(section ?? "", { stream: values.stream });
  const main =
    restored?.main ??
    h("main", { class: "stack" }, isDetail && h("a", { href: way, id: "back" }, `Back to ${section}`), content(values));

  shown = { hash, section, isDetail, main };
  fill(document.body, bar(signedIn, section), main);
  // A title goes into the browser's history, so it names no data.
  document.title = `${capital(section ?? "not found")} · Memhold`;
  scrollTo(0, restored?.top ?? 0);
  const stayed = isSameSection && !isDetail && focused ? document.getElementById(focused) : null;
  (stayed ?? main.querySelector("h1"))?.focus({ preventScroll: true });
  if (restored) focusRow(main, restored.row);
  else if (isSameSection && before.isDetail && !isDetail)
    main.addEventListener("rows", () => focusRow(main, before.hash), { once: true });
  if (!isDetail) kept = null;
}

addEventListener("hashchange", () => draw());
addEventListener("reload", () => {
  kept = null;
  draw();
});
addEventListener("signin", (event) => {
  shown = kept = null;
  draw(/** @type {CustomEvent} */ (event).detail);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector("dialog")) document.getElementById("back")?.click();
});
// An idle screen must not go on showing memory after its sign-in has expired or been revoked.
setInterval(() => {
  // The request in progress may be rotating this very key, and its reply holds the only copy of the new one.
  if (signedIn && !document.querySelector("[aria-busy]")) call("/identity").catch(() => {});
}, CHECK_SIGN_IN_MILLIS);
draw();
