// The only code that talks to the server, and the keeper of the sign-in.

const STORED = "memhold.session";

export class ApiError extends Error {
  /** @param {number} status 0 when there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {SignIn | null} */
export let signedIn = JSON.parse(sessionStorage.getItem(STORED) ?? "null");

/** A session outlives a reload. A key may never expire, so it stays out of the browser's storage. @param {SignIn | null} next */
export function keep(next) {
  signedIn = next;
  if (next && !next.isKey) sessionStorage.setItem(STORED, JSON.stringify(next));
  else sessionStorage.removeItem(STORED);
}

/** @param {SignIn | null} next @param {string} [notice] Why a sign-in ended. */
export function changeSignIn(next, notice) {
  keep(next);
  dispatchEvent(new CustomEvent("signin", { detail: notice }));
}

/** A number in a record's free JSON may be too long for a double, and must still be shown as it was written. @param {string} text */
const parse = (text) =>
  JSON.parse(text, (key, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && !key.endsWith("_millis")
      ? (JSON.rawJSON?.(context.source) ?? value)
      : value,
  );

/**
 * Call the API with any token. A refusal here leaves the sign-in alone.
 * @param {string | null} token @param {string} path @param {object | null} [body] Null makes a POST with no body.
 * @returns {Promise<any>}
 */
export async function send(token, path, body) {
  if (token && !/^[\w-]+$/.test(token)) throw new ApiError(401, "That is not a Memhold key.");
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body && { "Content-Type": "application/json" }),
    },
    body: body && JSON.stringify({ contract_version: 1, ...body }),
    signal: AbortSignal.timeout(60_000),
  }).catch(() => {
    throw new ApiError(0, "The server did not answer.");
  });
  const reply = await response
    .text()
    .then(parse)
    .catch(() => null);
  if (response.ok && reply) return reply;
  throw new ApiError(
    response.status,
    reply?.error?.message ?? `The server's answer (${response.status}) could not be read.`,
  );
}

/** Call `/api/v1` as the administrator. Losing that authority ends the sign-in. @param {string} path @param {object} [body] */
export async function call(path, body) {
  const caller = signedIn;
  if (!caller) throw new ApiError(401, "Sign in first.");
  try {
    return await send(caller.token, `/api/v1${path}`, body);
  } catch (error) {
    // Outside /company, 403 also means that the key or account being changed is gone.
    const isLost =
      error instanceof ApiError && (error.status === 401 || (error.status === 403 && path.startsWith("/company/")));
    if (isLost && caller === signedIn)
      changeSignIn(null, "Your sign-in has ended. Sign in again to carry on where you were.");
    throw error;
  }
}

/** One page of a directory. @param {string} path @param {string} cursorName @param {unknown} cursor */
export async function list(path, cursorName, cursor) {
  const query = new URLSearchParams({ contract_version: "1", limit: "100" });
  if (cursor) query.set(cursorName, String(cursor));
  return (await call(`${path}?${query}`)).page;
}
