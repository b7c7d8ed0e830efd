// The company's workspaces and keys, so that other screens can offer choices and put names to identifiers.

import { list } from "./api.js";

const MAX_PAGES = 50;
const FRESH_MILLIS = 30_000;

/** @param {unknown} cursor @returns {Promise<Page<Workspace>>} */
export async function workspacePage(cursor) {
  const page = await list("/company/memory/workspaces", "after_workspace_id", cursor);
  return { rows: page.workspaces, next: page.next_after_workspace_id };
}

/** @param {unknown} cursor @returns {Promise<Page<Key>>} */
export async function keyPage(cursor) {
  const page = await list("/credentials", "cursor", cursor);
  return { rows: page.items, next: page.next_cursor };
}

/** @template Row @param {(cursor: unknown) => Promise<Page<Row>>} read */
export async function collect(read) {
  let page = await read(null);
  const rows = page.rows;
  for (let pages = 1; page.next && pages < MAX_PAGES; pages++) {
    page = await read(page.next);
    rows.push(...page.rows);
  }
  return rows;
}

/** @type {{ at: number, workspaces: Promise<Workspace[]> } | null} */
let cached = null;
addEventListener("signin", () => (cached = null));

/** It is only ever an aid, so a failure gives an empty list and the next use tries again. */
export function knownWorkspaces() {
  if (!cached || performance.now() - cached.at > FRESH_MILLIS) {
    const workspaces = collect(workspacePage).catch(() => {
      cached = null;
      return [];
    });
    cached = { at: performance.now(), workspaces };
  }
  return cached.workspaces;
}
