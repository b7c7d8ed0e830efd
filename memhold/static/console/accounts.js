// Accounts: usernames and passwords that sign in as a key.

import { accessHeading, isAdministrator, keyName, keyState, shortId } from "./access.js";
import { call, list } from "./api.js";
import { openDialog } from "./dialog.js";
import { collect, keyPage } from "./directory.js";
import { fill, h } from "./dom.js";
import { time } from "./format.js";
import { loaded, paged } from "./loading.js";
import { button, emptyState, field, input, note, pill, rowButton, select } from "./widgets.js";

const newPassword = () => input({ type: "password", required: true, minlength: 8, autocomplete: "new-password" });

/** @param {string} title @param {Child} fields @param {string} action @param {() => Promise<unknown>} change @param {string} [tone] */
function changeAccounts(title, fields, action, change, tone) {
  const dialog = openDialog(title);
  dialog.ask(
    fields,
    action,
    async () => {
      await change();
      dialog.close();
    },
    tone,
  );
}

function create() {
  const [username, password, key] = [input({ required: true }), newPassword(), select([], { required: true })];
  const keyField = loaded(async () => {
    const valid = (await collect(keyPage)).filter((each) => keyState(each)[1] === "Valid");
    const options = valid.map(
      (each) => new Option(`${keyName(each)}${isAdministrator(each) ? ", administrator" : ""}`, each.id),
    );
    fill(
      key,
      new Option("Choose a key", ""),
      options.sort((a, b) => a.text.localeCompare(b.text)),
    );
    return field("Signs in as", key, "The account gets this key's access. Only an administrator's opens the console.");
  });
  changeAccounts(
    "Create an account",
    [field("Username", username), field("Password", password, "At least 8 characters."), keyField.node],
    "Create account",
    () =>
      call("/login-accounts", { username: username.value.trim(), password: password.value, credential_id: key.value }),
  );
}

/** @param {Account} account */
function setPassword({ id, username, revision }) {
  const password = newPassword();
  changeAccounts(
    `Set a password for ${username}`,
    field("New password", password, "This signs the account out everywhere."),
    "Set password",
    () => call(`/login-accounts/${id}/password`, { expected_revision: revision, password: password.value }),
  );
}

/** @param {Account} account */
const disable = ({ id, username, revision }) =>
  changeAccounts(
    `Disable ${username}`,
    h("p", {}, "The account is signed out for good, and its username stays taken. Its key goes on working."),
    "Disable account",
    () => call(`/login-accounts/${id}/disable`, { expected_revision: revision }),
    "danger",
  );

export function accounts() {
  const keys = collect(keyPage).catch(() => []);

  /** @param {string} id */
  function boundKey(id) {
    const node = h("span", {}, shortId(id));
    keys
      .then((all) => all.find((key) => key.id === id))
      .then(
        (key) =>
          key &&
          fill(
            node,
            keyName(key),
            note(keyState(key)[1], isAdministrator(key) ? " administrator key" : " application key"),
          ),
      );
    return node;
  }

  return [
    accessHeading(
      "An account lets a person sign in for 15 minutes without handling a key.",
      button("Create an account", create, { class: "primary", id: "create" }),
    ),
    paged({
      name: "Accounts",
      columns: ["Username", "Signs in as", "Status", "Created", "Actions"],
      /** @returns {Promise<Page<Account>>} */
      async read(cursor) {
        const page = await list("/login-accounts", "cursor", cursor);
        return { rows: page.items, next: page.next_cursor };
      },
      cells: (account) => [
        h("span", { class: "title" }, account.username),
        boundKey(account.credential_id),
        account.disabled_at_millis === null ? pill("good", "Enabled") : pill("plain", "Disabled"),
        time(account.history[0].at_millis),
        account.disabled_at_millis === null && [
          rowButton("Set password", account.username, () => setPassword(account)),
          rowButton("Disable", account.username, () => disable(account)),
        ],
      ],
      empty: emptyState(
        "No accounts yet",
        "Create one for each administrator, on a key of their own, so that the access log tells them apart.",
      ),
    }),
  ];
}
