// Memories: everything the company's agents remember, newest first.

import { address, go, memoryAddress } from "./address.js";
import { call } from "./api.js";
import { knownWorkspaces } from "./directory.js";
import { fill, h } from "./dom.js";
import { audience, excerpt, scopeName, time, typeName, workspaceName } from "./format.js";
import { paged } from "./loading.js";
import { status } from "./verdict.js";
import { button, emptyState, field, heading, input, link, note, select, tabs } from "./widgets.js";

const TYPES = ["Conversation", "TaskExecution", "Observation", "Decision", "Error"];
const CUSTOM = "custom:";

/** @param {EpisodeType} type */
const typeValue = (type) => (typeof type === "string" ? type : CUSTOM + type.Custom);
/** @param {string} value @returns {EpisodeType} */
const typeOf = (value) => (value.startsWith(CUSTOM) ? { Custom: value.slice(CUSTOM.length) } : value);

/** @param {string} tag @param {Record<string, string>} values */
export const tagLink = (tag, values = {}) =>
  tag.trim() && h("a", { class: "tag", href: address("memories", { ...values, tag }) }, tag);

/** A drop-down whose choices arrive over time. @param {string} name @param {string} any @param {string} chosen @param {string} label */
function menu(name, any, chosen = "", label = chosen) {
  const control = select([], { name, id: name, onchange: () => control.form?.requestSubmit() });
  const known = new Map(chosen ? [[chosen, label]] : []);
  /** @param {[value: string, label: string][]} choices */
  function offer(choices) {
    const news = choices.filter(([value, text]) => known.get(value) !== text);
    if (control.length && !news.length) return;
    for (const [value, text] of news) known.set(value, text);
    const sorted = [...known].sort(([, a], [, b]) => a.localeCompare(b));
    fill(
      control,
      new Option(any, ""),
      sorted.map(([value, text]) => new Option(text, value)),
    ).value = chosen;
  }
  offer([]);
  return { control, offer };
}

/** @param {Record<string, string>} values */
function filters(values) {
  const project = menu("project", "All projects", values.project);
  const agent = menu("agent", "All agents", values.agent);
  const workspace = menu("workspace", "All workspaces", values.workspace, "The chosen workspace");
  const type = menu("type", "All types", values.type, values.type && typeName(typeOf(values.type)));

  /** @param {Workspace[]} places @param {EpisodeType[]} types */
  function offer(places, types) {
    project.offer(places.map(({ scope }) => [scope.project_id, scope.project_id]));
    const inProject = places.filter(({ scope }) => !values.project || scope.project_id === values.project);
    agent.offer(inProject.map(({ scope }) => [scope.agent_id, scope.agent_id]));
    const ofAgent = inProject.filter(({ scope }) => !values.agent || scope.agent_id === values.agent);
    workspace.offer(ofAgent.map((each) => [each.workspace_id, workspaceName(each)]));
    type.offer(types.map((each) => [typeValue(each), typeName(each)]));
  }
  knownWorkspaces().then((places) => offer(places, TYPES));

  const node = h(
    "form",
    { class: "filters", role: "search" },
    field(
      "Text",
      input({ type: "search", name: "text", id: "text", value: values.text, placeholder: "Search memories" }),
    ),
    field("Project", project.control),
    field("Agent", agent.control),
    field("Workspace", workspace.control),
    field("Type", type.control),
    field("Tag", input({ name: "tag", id: "tag", value: values.tag, placeholder: "Any tag" })),
    h("button", { id: "find" }, "Search"),
  );
  node.addEventListener("submit", (event) => {
    event.preventDefault();
    const entered = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(node)));
    go(address("memories", { ...entered, view: values.view }));
  });
  return { node, offer };
}

/** @param {Record<string, string>} values */
export function memories(values) {
  const { view, ...narrowing } = values;
  const isFiltered = Object.keys(narrowing).length > 0;
  const isCurrent = view === "current";
  const bar = filters(values);

  /** @param {unknown} cursor @returns {Promise<Page<Entry & { workspace: Workspace }>>} */
  async function read(cursor) {
    const { page } = await call("/company/memory/query/ordered", {
      selection: { workspace_id: values.workspace, project_id: values.project, agent_id: values.agent },
      view: isCurrent ? "current" : "retained",
      query: {
        text_contains: values.text,
        tag: values.tag,
        episode_type: values.type && typeOf(values.type),
        scan_limit: 5000,
        cursor,
      },
    });
    /** @type {(Entry & { workspace: Workspace })[]} */
    const rows = page.entries;
    bar.offer(
      rows.map((row) => row.workspace),
      rows.flatMap((row) => row.record.payload?.episode_type ?? []),
    );
    return { rows, next: page.next_cursor };
  }

  return [
    heading(
      "Memories",
      isCurrent
        ? "What your agents can recall now, newest first."
        : "Everything your agents have stored, newest first, including what is withheld from them.",
      isFiltered && button("Clear filters", () => go(address("memories", { view })), { class: "quiet" }),
      tabs("View", [
        ["Retained", address("memories", narrowing), !isCurrent],
        ["Current", address("memories", { ...narrowing, view: "current" }), isCurrent],
      ]),
    ),
    bar.node,
    paged({
      name: "Memories",
      columns: ["Memory", "Workspace", "Status", "Created"],
      read,
      cells: ({ workspace, record, eligibility }) => [
        [
          h(
            "a",
            { class: `title ${record.payload ? "" : "gone"}`, href: memoryAddress(workspace, record.record_id) },
            excerpt(record),
          ),
          record.payload &&
            h(
              "span",
              { class: "note tags" },
              typeName(record.payload.episode_type),
              record.derivation && " · derived",
              record.payload.tags.slice(0, 6).map((tag) => tagLink(tag, values)),
            ),
        ],
        [scopeName(workspace.scope), note(audience(workspace))],
        status({ record, eligibility }),
        time(record.created_at_millis),
      ],
      empty:
        isFiltered || isCurrent
          ? emptyState(
              "No memory matches",
              "Loosen a filter, or ",
              link(address("memories"), "show everything retained"),
              ".",
            )
          : emptyState(
              "No memories yet",
              link(address("access"), "Issue a key"),
              " for an agent to write with, or run ",
              h("code", {}, "memhold demo"),
              " to see a sample company.",
            ),
    }),
  ];
}
