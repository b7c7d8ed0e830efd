// Agents: every agent the server has seen, and the name that people know it by.

import { address } from "./address.js";
import { ApiError, call } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { time } from "./format.js";
import { paged } from "./loading.js";
import { emptyState, field, heading, input, link, note, rowButton, search } from "./widgets.js";

/** @param {Agent} agent */
const title = ({ agent_id, profile }) => [
  h("a", { class: "title", href: address("memories", { agent: agent_id }) }, profile?.display_name ?? agent_id),
  note(profile?.display_name ? agent_id : "No display name"),
];

/** @param {Agent} agent @param {() => unknown} redraw */
function rename(agent, redraw) {
  const { agent_id } = agent;
  const dialog = openDialog(`Rename ${agent_id}`, redraw);
  const name = input({ value: agent.profile?.display_name });
  async function save() {
    const display_name = name.value.trim() || null;
    // randomUUID is missing from pages served over plain HTTP.
    const idempotency_key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const command = { agent_id, display_name, idempotency_key, expected_revision: agent.profile?.revision ?? 0 };
    try {
      agent.profile = (await call("/company/agents/commands", { command })).result.receipt.profile;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      agent.profile = (await call("/company/agents/read", { agent_id })).agent.profile;
      throw new Error(
        `The name has meanwhile become “${agent.profile?.display_name ?? agent_id}”. Save again to replace it.`,
      );
    }
    dialog.close();
  }
  dialog.ask(
    field("Display name", name, "For people only: it changes neither the ID nor any access. Empty removes it."),
    "Save",
    save,
  );
  name.select();
}

/** @param {Agent} agent */
function cells(agent) {
  const name = h("div", {}, title(agent));
  const act = agent.trigger.kind === "memory_command" ? "Wrote a memory" : "Made a request";
  return [
    name,
    [`${act} in ${agent.first_scope.project_id}`, note(`with a key of ${agent.registered_by.subject_id}`)],
    time(agent.registered_at_millis),
    rowButton("Rename", agent.agent_id, () => rename(agent, () => fill(name, title(agent)))),
  ];
}

/** @param {Record<string, string>} values */
export const agents = ({ text }) => [
  heading("Agents", "Every agent that has ever made a successful request, under the name you give it."),
  search("Search by ID or name", text, (text) => address("agents", { text })),
  paged({
    name: "Agents",
    columns: ["Agent", "First observation", "When", "Actions"],
    async read(cursor) {
      const { page } = await call("/company/agents/query", {
        query: { text, limit: 50, max_scanned_agents: 1000, cursor },
      });
      return { rows: page.agents, next: page.next_cursor };
    },
    cells,
    empty: text
      ? emptyState("No agent matches", "Try part of its ID or name, or clear the search.")
      : emptyState(
          "No agents yet",
          "There is nothing to enrol. ",
          link(address("access"), "Issue a key"),
          ", and an agent appears when it first uses it.",
        ),
  }),
];
