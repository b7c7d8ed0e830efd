// Whether agents can recall a record, and if not, why, in plain words.

import { memoryAddress } from "./address.js";
import { time } from "./format.js";
import { banner, link, pill } from "./widgets.js";

/** @type {Record<string, [Tone, string]>} */
const OWN_FAULTS = { deleted: ["plain", "Deleted"], rejected: ["bad", "Rejected"], expired: ["warn", "Expired"] };

/** @type {Record<string, string>} */
const SOURCE_FAULTS = {
  deleted: "has been deleted",
  rejected: "has been rejected",
  expired: "has expired",
  source_missing: "is not in this workspace",
  source_revision_changed: "has since been edited, reviewed or deleted",
  dependency_cycle: "rests in turn on this one",
  depth_limit: "lies more than 8 derivations away, too far to check",
  node_limit: "is one of more than 64 sources, too many to check",
};

/** @param {Entry} entry @returns {[Tone, string]} */
export function standing({ record, eligibility: { first_failure: failure } }) {
  if (!failure) return ["good", "Current"];
  const own = failure.record_id === record.record_id && OWN_FAULTS[failure.reason];
  return own || ["warn", "Stale source"];
}

/** @param {Entry} entry */
export const status = (entry) => pill(...standing(entry));

/** @param {Workspace} workspace @param {Entry} entry */
export function verdict(workspace, entry) {
  const {
    record,
    eligibility: { first_failure: failure },
  } = entry;
  const { payload, review } = record;
  const [tone, label] = standing(entry);
  if (!failure)
    return banner(tone, "Agents can recall this memory", "It is served to every key that may read its workspace.");
  if (!payload) {
    return banner(
      tone,
      "Withheld because it was deleted",
      `${record.author.subject_id} deleted it on `,
      time(record.modified_at_millis),
      ". Its content is gone for good.",
    );
  }
  if (label === "Rejected" && review) {
    return banner(
      tone,
      "Withheld because a review rejected it",
      `${review.author.subject_id} rejected it on `,
      time(review.reviewed_at_millis),
      `, citing “${review.evidence_ref}”. A new review or an update would bring it back.`,
    );
  }
  if (label === "Expired" && payload.valid_until_millis !== null) {
    return banner(
      tone,
      "Withheld because it has expired",
      "It was valid until ",
      time(payload.valid_until_millis),
      record.derivation ? ". An agent can derive it afresh." : ". An update with a later expiry would bring it back.",
    );
  }
  return banner(
    tone,
    "Withheld because its evidence no longer holds",
    "It was derived from ",
    link(memoryAddress(workspace, failure.record_id), "a memory"),
    ` that ${SOURCE_FAULTS[failure.reason]}`,
    failure.reason === "source_revision_changed" &&
      ` (revision ${failure.expected_revision} then, ${failure.actual_revision} now)`,
    ". An agent can derive it afresh from current evidence.",
  );
}
