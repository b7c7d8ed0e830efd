// Signing in, with an account or an administrator key.

import { ApiError, changeSignIn, send } from "./api.js";
import { fill, h } from "./dom.js";
import { form } from "./loading.js";
import { button, field, input, note } from "./widgets.js";

export const brand = () => h("span", { class: "brand" }, h("img", { src: "/console/icon.svg", alt: "" }), "Memhold");

/** @param {string} token @param {string} [username] */
async function enter(token, username) {
  const { credential } = await send(token, "/api/v1/identity");
  if (!credential.spec.capabilities.includes("credential_admin")) {
    if (username) await send(token, "/api/v1/logout", null);
    throw new ApiError(
      403,
      `The console is for administrators, and this ${username ? "account" : "key"} is not an administrator's.`,
    );
  }
  const name = username ?? credential.spec.subject_id;
  changeSignIn({ token, isKey: !username, company: credential.tenant_id, name, credentialId: credential.id });
}

const submit = () => h("button", { class: "primary" }, "Sign in");

function withAccount() {
  const company = input({ required: true, autocomplete: "organization" });
  const username = input({ required: true, autocomplete: "username" });
  const password = input({ required: true, type: "password", autocomplete: "current-password" });
  async function logIn() {
    const account = { tenant_id: company.value, username: username.value, password: password.value };
    await enter((await send(null, "/api/v1/login", account)).session.token, account.username);
  }
  return form(logIn, [field("Company", company), field("Username", username), field("Password", password)], submit());
}

function withKey() {
  const key = input({ required: true, type: "password" });
  return form(
    () => enter(key.value.trim()),
    field("Administrator key", key, "This tab forgets the key when you reload it."),
    submit(),
  );
}

/** @param {string} [notice] */
export function signIn(notice) {
  const panel = h("div", { class: "stack" });
  /** @param {boolean} usesKey @returns {void} */
  const offer = (usesKey) =>
    fill(
      panel,
      usesKey ? withKey() : withAccount(),
      button(usesKey ? "Use an account" : "Use an administrator key", () => offer(!usesKey), { class: "quiet" }),
    )
      .querySelector("input")
      ?.focus();
  offer(false);
  return h(
    "main",
    { class: "sign-in stack" },
    brand(),
    h(
      "div",
      { class: "card padded" },
      h("h1", {}, "Sign in to the console"),
      notice && h("p", { class: "banner warn", role: "alert" }, notice),
      panel,
    ),
    note(
      "On a new installation, the account and the key are in ",
      h("code", {}, "admin.env"),
      ", in the folder that ",
      h("code", {}, "memhold data-dir"),
      " prints.",
    ),
  );
}
