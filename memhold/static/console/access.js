// What the three Access screens share.

import { address, here } from "./address.js";
import { h } from "./dom.js";
import { heading, tabs } from "./widgets.js";

const PARTS = { access: "Keys", "access/accounts": "Accounts", "access/log": "Access log" };

/** @param {string} purpose @param {Child} [action] */
export const accessHeading = (purpose, action) => [
  heading("Access", purpose),
  h(
    "div",
    { class: "toolbar" },
    tabs(
      "Access",
      Object.entries(PARTS).map(([screen, name]) => [name, address(screen), screen === here().screen]),
    ),
    action,
  ),
];

/** @param {Key} key @returns {[Tone, string]} */
export function keyState({ revoked_at_millis, spec }) {
  if (revoked_at_millis !== null) return ["plain", "Revoked"];
  return (spec.expires_at_millis ?? Infinity) <= Date.now() ? ["warn", "Expired"] : ["good", "Valid"];
}

/** The same eight characters follow the prefix of the key's secret. @param {string} id */
export const shortId = (id) => id.slice(0, 8);

/** @param {Key} key */
export const keyName = (key) => `${key.spec.subject_id} (${shortId(key.id)})`;

/** @param {Key} key */
export const isAdministrator = (key) => key.spec.capabilities.includes("credential_admin");
