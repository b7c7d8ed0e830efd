// One consumer's saved progress, read afresh.

import { address } from "./address.js";
import { h } from "./dom.js";
import { audience, scopeName, time } from "./format.js";
import { loaded } from "./loading.js";
import { observe, progress, streamOf, STREAMS } from "./streams.js";
import { applicationTools } from "./tools.js";
import { banner, button, card, expandable, facts, heading, json, note } from "./widgets.js";

/** @param {Consumer} consumer */
export const consumerAddress = ({ kind, scope, consumer_id, subject_id, private_subject_id }) =>
  address("consumer", {
    stream: kind,
    id: consumer_id,
    owner: subject_id,
    project: scope.project_id,
    agent: scope.agent_id,
    mission: scope.mission_id,
    private: private_subject_id,
  });

/** @param {Record<string, string>} values @returns {Consumer} */
const consumerAt = (values) => ({
  kind: streamOf(values.stream),
  consumer_id: values.id,
  subject_id: values.owner,
  private_subject_id: values.private ?? null,
  scope: {
    project_id: values.project,
    agent_id: values.agent,
    mission_id: values.mission ?? null,
    visibility: values.private ? "private" : "shared",
  },
});

/** @param {Observation} observation */
function meaning({ checkpoint_status: status }) {
  if (!status)
    return "The legacy stream compares sequence numbers only, so it cannot tell whether this checkpoint belongs to current history.";
  if (status === "compatible") return "The checkpoint matches current history.";
  return "The checkpoint does not match current history, as happens after a restore. Its owner must replace it before the consumer can go on.";
}

/** @param {Record<string, string>} values */
export function consumer(values) {
  const chosen = consumerAt(values);
  const details = loaded(async () => {
    const observation = await observe(chosen);
    const { checkpoint, high_watermark: tip } = observation;
    return [
      banner(...progress(observation), meaning(observation)),
      h(
        "div",
        { class: "columns" },
        card(
          "Saved progress",
          facts({
            "Saved position": checkpoint.cursor.sequence.toLocaleString(),
            "Newest position": tip ? tip.sequence.toLocaleString() : "None",
            Saved: time(checkpoint.updated_at_millis),
            Observed: time(Date.now()),
          }),
          note("A position is one event of any kind in the feed."),
        ),
        card(
          "About",
          facts({
            Stream: STREAMS[chosen.kind].label,
            Workspace: [scopeName(chosen.scope), note(audience(chosen))],
            "Checkpoint owner": chosen.subject_id,
            "Checkpoint revision": checkpoint.revision.toLocaleString(),
          }),
        ),
      ),
      expandable("Technical evidence", json(observation)),
    ];
  });
  return [
    heading(
      chosen.consumer_id ?? "Consumer",
      "A checkpoint is its owner's own record of how far it has read.",
      button("Refresh", details.refresh),
    ),
    details.node,
    applicationTools(chosen.kind, chosen),
  ];
}
