// The three streams that a consumer can follow, and how far along one it is.

import { call } from "./api.js";
import { count } from "./format.js";

/** @type {Record<string, { label: string, path: string, version: number, isVerified: boolean }>} */
export const STREAMS = {
  memory_v2: { label: "Verified memory", path: "/api/v2/memory", version: 2, isVerified: true },
  relations_v1: { label: "Graph relationships", path: "/api/v1/memory/relations", version: 1, isVerified: true },
  memory_v1: { label: "Legacy memory", path: "/api/v1/memory", version: 1, isVerified: false },
};

/** @param {string} [name] */
export const streamOf = (name = "") => (Object.hasOwn(STREAMS, name) ? name : "memory_v2");

/** @param {Consumer} consumer @returns {Promise<Observation>} */
export const observe = async (consumer) =>
  (await call("/company/memory/consumers/read", { consumer })).details.observation;

/** @param {Observation} observation @returns {[Tone, string]} */
export function progress({
  checkpoint_status: status,
  pending_positions: pending,
  sequence_distance_estimate: estimate,
}) {
  if (!status)
    return [
      "plain",
      `${estimate == null ? "Distance unknown" : `About ${count(estimate, "position")} behind`} (unverified)`,
    ];
  if (pending == null) return ["bad", "History differs"];
  return pending ? ["warn", `${count(pending, "position")} behind`] : ["good", "Up to date"];
}
