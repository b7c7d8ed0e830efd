// The access log: which administrator read private memory, or erased any.

import { accessHeading, shortId } from "./access.js";
import { address } from "./address.js";
import { call } from "./api.js";
import { knownWorkspaces } from "./directory.js";
import { fill, h } from "./dom.js";
import { count, time, workspaceName } from "./format.js";
import { paged } from "./loading.js";
import { emptyState, link, note } from "./widgets.js";

const NAMED = 3;

export function accessLog() {
  const names = knownWorkspaces().then((all) => new Map(all.map((each) => [each.workspace_id, workspaceName(each)])));

  /** @param {string} id */
  function workspace(id) {
    const node = link(address("memories", { workspace: id }), shortId(id));
    names.then((known) => fill(node, known.get(id) ?? shortId(id)));
    return h("div", {}, node);
  }

  return [
    accessHeading("Every erasure, and every time an administrator was shown private memory, in this console too."),
    paged({
      name: "Access log",
      columns: ["What", "Administrator", "Workspaces", "When"],
      /** @returns {Promise<Page<AccessEntry>>} */
      async read(cursor) {
        const { page } = await call("/company/audit/query", { limit: 50, cursor });
        return { rows: page.entries, next: page.next_cursor };
      },
      cells: ({ action, records, reason, route, actor, workspace_ids: ids, at_millis }) => [
        [
          h(
            "span",
            { class: "title" },
            action === "erase" ? `Erased ${count(records, "record")}` : `Read ${count(records, "private record")}`,
          ),
          note(reason ?? h("code", {}, route)),
        ],
        [actor.subject_id, note(h("code", {}, shortId(actor.credential_id)))],
        [
          ids.slice(0, NAMED).map(workspace),
          ids.length > NAMED &&
            h("details", {}, h("summary", {}, `${ids.length - NAMED} more`), ids.slice(NAMED).map(workspace)),
        ],
        time(at_millis),
      ],
      empty: emptyState(
        "Nothing logged yet",
        "Come back after an administrator has opened private memory or erased some.",
      ),
    }),
  ];
}
