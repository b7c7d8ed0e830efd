// One memory: what it says, whether agents can recall it, and what it is connected to.

import { address } from "./address.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { eraseRecord } from "./erasure.js";
import { audience, capital, scopeName, time, typeName, workspaceName } from "./format.js";
import { connections } from "./graph.js";
import { loaded } from "./loading.js";
import { tagLink } from "./memories.js";
import { verdict } from "./verdict.js";
import { button, card, expandable, facts, heading, json, link, note } from "./widgets.js";

/** @param {Payload} payload */
const content = ({ content: { primary, secondary, context, data }, tags, metadata }) => [
  h("p", { class: "primary-text" }, primary || note("No text.")),
  facts({
    Detail: secondary,
    Context: context,
    Tags:
      tags.length > 0 &&
      h(
        "span",
        { class: "tags" },
        tags.map((tag) => tagLink(tag)),
      ),
    Data: data !== null && json(data),
    Metadata: Object.keys(metadata).length > 0 && json(metadata),
  }),
];

/** @param {Workspace} workspace @param {MemoryRecord} record */
const about = (workspace, { payload, review, derivation, ...record }) =>
  facts({
    Workspace: [
      link(address("memories", { workspace: workspace.workspace_id }), scopeName(workspace.scope)),
      note(audience(workspace)),
    ],
    Type: payload && typeName(payload.episode_type),
    Happened: payload && time(payload.event_time_millis),
    Created: time(record.created_at_millis),
    "Valid until": payload && payload.valid_until_millis !== null && time(payload.valid_until_millis),
    [payload ? "Written by" : "Deleted by"]: record.author.subject_id,
    Revision: [String(record.revision), record.revision > 1 && note(time(record.modified_at_millis))],
    Review: review && [`${capital(review.disposition)} by ${review.author.subject_id}`, note(review.evidence_ref)],
    "Derived with": derivation && [`${derivation.method} ${derivation.method_revision}`, note(derivation.evidence_ref)],
  });

/** @param {Record<string, string>} values */
export function memory(values) {
  const [place, actions] = [h("span"), h("div", { class: "actions" })];
  const details = loaded(async () => {
    /** @type {{ workspace: Workspace, entry: Entry }} */
    const { workspace, entry } = await call("/company/memory/read", {
      workspace_id: values.workspace,
      record_id: values.id,
    });
    const { record } = entry;
    fill(place, workspaceName(workspace));
    fill(
      actions,
      button("Erase…", () => eraseRecord(workspace, record)),
    );
    return [
      verdict(workspace, entry),
      record.payload && card("Content", content(record.payload)),
      card("Evidence and relations", loaded(() => connections(workspace, entry)).node),
      card("About", h("div", { class: "spread" }, about(workspace, record))),
      expandable("Technical evidence", json({ workspace, ...entry })),
    ];
  });
  return [heading("Memory", place, actions), details.node];
}
