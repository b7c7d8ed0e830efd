// Keys: issuing, rotating and revoking.

import { accessHeading, isAdministrator, keyName, keyState, shortId } from "./access.js";
import { call, keep, signedIn } from "./api.js";
import { openDialog } from "./dialog.js";
import { keyPage, knownWorkspaces } from "./directory.js";
import { fill, h } from "./dom.js";
import { capital, count, scopeName, time } from "./format.js";
import { paged } from "./loading.js";
import { banner, button, choice, field, input, note, pill, rowButton, select } from "./widgets.js";

const DAY_MILLIS = 86_400_000;
/** @type {Record<string, string>} */
const ABILITIES = {
  memory_read: "read",
  memory_write: "write",
  memory_review: "review",
  memory_checkpoint: "save checkpoints",
};

/** @param {string} secret */
function shownOnce(secret) {
  const box = input({ readonly: true, class: "secret", onfocus: () => box.select() });
  box.value = secret;
  const copy = button("Copy", () =>
    navigator.clipboard.writeText(secret).then(
      () => fill(copy, "Copied"),
      () => box.focus(),
    ),
  );
  return [
    banner("warn", "Copy the secret now", "It is shown only this once. If it is lost, rotate the key."),
    // Browsers offer the clipboard only to pages on HTTPS or localhost.
    h("div", { class: "beside" }, field("Secret", box), isSecureContext && copy),
  ];
}

/** One project or agent, or all of them. @param {string} noun @param {"project_id" | "agent_id"} part @param {boolean} isAll */
function selector(noun, part, isAll) {
  const suggestions = h("datalist", { id: `${noun}-choices` });
  knownWorkspaces().then((all) =>
    fill(
      suggestions,
      [...new Set(all.map(({ scope }) => scope[part]))].sort().map((id) => new Option(id, id)),
    ),
  );
  const one = input({ required: true, disabled: isAll, list: suggestions.id });
  const every = input({ type: "checkbox", checked: isAll, onchange: () => (one.disabled = every.checked) });
  return {
    node: h("div", {}, field(capital(noun), one), suggestions, choice(`Every ${noun}`, every)),
    value: () => (every.checked ? { mode: "all" } : { mode: "only", ids: [one.value] }),
  };
}

/** @param {string} legend @param {Record<string, string>} labels @param {string[]} initial */
function checklist(legend, labels, initial) {
  const boxes = Object.keys(labels).map((value) =>
    input({ type: "checkbox", value, checked: initial.includes(value) }),
  );
  return {
    node: h(
      "fieldset",
      { class: "inline" },
      h("legend", {}, legend),
      boxes.map((box) => choice(capital(labels[box.value]), box)),
    ),
    value() {
      const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
      if (!ticked.length) throw new Error(`Tick at least one box under “${legend}”.`);
      return ticked;
    },
  };
}

function issue() {
  const dialog = openDialog("Issue a key");
  const subject = input({ required: true });
  const lifetime = select([
    ["90", "In 90 days"],
    ["30", "In 30 days"],
    ["365", "In a year"],
    ["", "Never"],
  ]);
  const abilities = checklist("Allowed to", ABILITIES, ["memory_read", "memory_write"]);
  const visibilities = checklist("Visibility", { shared: "shared", private: "private to the subject" }, ["shared"]);
  const [projects, agents] = [selector("project", "project_id", false), selector("agent", "agent_id", true)];
  const limits = h(
    "fieldset",
    { class: "stack", "aria-label": "Limits" },
    h("div", { class: "grid" }, projects.node, agents.node),
    abilities.node,
    visibilities.node,
  );
  const role = select(
    [
      ["application", "An application"],
      ["administrator", "An administrator, who sees all memory"],
    ],
    {
      onchange: () => (limits.hidden = limits.disabled = role.value === "administrator"),
    },
  );

  const applicationAuthority = () => ({
    capabilities: abilities.value(),
    scope_policy: {
      version: "company_scopes_v1",
      projects: projects.value(),
      agents: agents.value(),
      missions: { mode: "all" },
      allow_unassigned_mission: true,
      visibilities: visibilities.value(),
    },
  });
  async function submit() {
    const authority = role.value === "administrator" ? { capabilities: ["credential_admin"] } : applicationAuthority();
    const expires_at_millis = lifetime.value ? Date.now() + Number(lifetime.value) * DAY_MILLIS : null;
    const { secret } = await call("/credentials", {
      spec: { subject_id: subject.value.trim(), grants: [], expires_at_millis, ...authority },
    });
    dialog.tell(shownOnce(secret));
  }
  dialog.ask(
    [
      field("Subject", subject, "The service or person that the key acts as. Private memory belongs to its subject."),
      h("div", { class: "grid" }, field("For", role), field("Expires", lifetime)),
      limits,
    ],
    "Issue key",
    submit,
  );
}

/** @param {Key} key */
const isOwn = (key) => key.id === signedIn?.credentialId;

/** @param {Key} key */
function rotate(key) {
  const dialog = openDialog(`Rotate the key of ${keyName(key)}`);
  async function submit() {
    const { secret } = await call(`/credentials/${key.id}/rotate`, { expected_revision: key.revision });
    // The old sign-in has just died, and its end would take the new secret off the screen.
    if (signedIn && isOwn(key)) keep({ ...signedIn, token: secret, isKey: true });
    dialog.tell(shownOnce(secret));
  }
  dialog.ask(
    h(
      "p",
      {},
      "The old secret stops working at once, and so does every sign-in that rests on it. The new one has the same access.",
    ),
    "Rotate key",
    submit,
  );
}

/** @param {Key} key */
function revoke(key) {
  const dialog = openDialog(`Revoke the key of ${keyName(key)}`);
  async function submit() {
    await call(`/credentials/${key.id}/revoke`, { expected_revision: key.revision });
    dialog.close();
  }
  dialog.ask(
    [
      h("p", {}, "The key and its accounts stop working at once and for good. What it wrote stays."),
      isOwn(key) &&
        banner(
          "warn",
          "You are signed in with this key",
          "Without another administrator key, only the server's operator can let you back in.",
        ),
    ],
    "Revoke key",
    submit,
    "danger",
  );
}

/** @param {Key} key */
function reach(key) {
  const { capabilities, grants, scope_policy: policy } = key.spec;
  if (isAdministrator(key)) return ["Administrator", note("The whole company")];
  /** @param {Selector} selector @param {string} noun */
  const named = ({ ids }, noun) =>
    !ids ? `every ${noun}` : ids.length && ids.length < 4 ? ids.join(", ") : count(ids.length, noun);
  const scopes = policy
    ? `${named(policy.projects, "project")} / ${named(policy.agents, "agent")} · ${policy.visibilities.join(" and ")}`
    : grants.length === 1
      ? `${scopeName(grants[0])} · ${grants[0].visibility}`
      : count(grants.length, "scope");
  return [capital(capabilities.map((each) => ABILITIES[each] ?? each).join(", ")), note(scopes)];
}

/** @param {Key} key */
function ending({ revoked_at_millis: revoked, spec: { expires_at_millis: expiry } }) {
  const end = Math.min(revoked ?? Infinity, expiry ?? Infinity);
  return end === Infinity ? note("No expiry") : time(end);
}

export const keys = () => [
  accessHeading(
    "Keys say what an application or an administrator may do.",
    button("Issue a key", issue, { class: "primary", id: "issue" }),
  ),
  paged({
    name: "Keys",
    columns: ["Subject", "Access", "Status", "Valid until", "Actions"],
    async read(cursor) {
      const page = await keyPage(cursor);
      page.rows.sort((a, b) => b.history[0].at_millis - a.history[0].at_millis);
      return page;
    },
    cells: (key) => [
      [
        h("span", { class: "title" }, key.spec.subject_id),
        note(h("code", {}, shortId(key.id)), isOwn(key) && " · this sign-in"),
      ],
      reach(key),
      pill(...keyState(key)),
      ending(key),
      key.revoked_at_millis === null && [
        rowButton("Rotate", keyName(key), () => rotate(key)),
        rowButton("Revoke", keyName(key), () => revoke(key)),
      ],
    ],
    empty: null, // The administrator's own key is always there.
  }),
];
