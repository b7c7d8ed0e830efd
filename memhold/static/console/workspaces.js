// Workspaces: where memory is kept, and whose it is.

import { address } from "./address.js";
import { workspacePage } from "./directory.js";
import { h } from "./dom.js";
import { eraseWorkspace } from "./erasure.js";
import { scopeName, workspaceName } from "./format.js";
import { paged } from "./loading.js";
import { emptyState, heading, link, note, pill, rowButton, search } from "./widgets.js";

const PAGES_PER_SEARCH = 20;

/** The directory has no search of its own, so this goes through several of its pages. @param {unknown} cursor @param {string} [text] */
async function read(cursor, text = "") {
  const rows = [];
  for (let pages = text ? PAGES_PER_SEARCH : 1; pages > 0; pages--) {
    const page = await workspacePage(cursor);
    rows.push(...page.rows.filter((each) => workspaceName(each).toLowerCase().includes(text.toLowerCase())));
    cursor = page.next;
    if (!cursor) break;
  }
  // The server orders by digest, which means nothing to a reader.
  return { rows: rows.sort((a, b) => workspaceName(a).localeCompare(workspaceName(b))), next: cursor };
}

/** @param {Record<string, string>} values */
export const workspaces = ({ text }) => [
  heading("Workspaces", "Each project, agent and mission has a shared workspace, and a private one for each owner."),
  search("Project, agent, mission or owner", text, (text) => address("workspaces", { text })),
  paged({
    name: "Workspaces",
    columns: ["Project / agent / mission", "Visibility", "Private owner", "Actions"],
    read: (cursor) => read(cursor, text),
    cells: (workspace) => [
      h(
        "a",
        { class: "title", href: address("memories", { workspace: workspace.workspace_id }) },
        scopeName(workspace.scope),
      ),
      workspace.private_subject_id ? pill("warn", "Private") : pill("plain", "Shared"),
      workspace.private_subject_id ?? note("None"),
      rowButton("Erase…", workspaceName(workspace), () => eraseWorkspace(workspace)),
    ],
    empty: text
      ? emptyState("No workspace matches", "Try part of a name, or clear the search.")
      : emptyState(
          "No workspaces yet",
          "One appears with its first memory. ",
          link(address("access"), "Issue a key"),
          " for an agent to write with.",
        ),
  }),
];
