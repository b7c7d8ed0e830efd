// How times, counts and places are written.

import { h } from "./dom.js";

/** @type {Intl.DateTimeFormatOptions} */
const PARTS = {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
};
const USUAL = new Intl.DateTimeFormat(undefined, PARTS);
const WITH_ERA = new Intl.DateTimeFormat(undefined, { ...PARTS, era: "short" });

/** @param {number} millis */
export function time(millis) {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) return h("span", {}, `${millis} ms from 1970 UTC`);
  const exact = date.toISOString();
  return h("time", { datetime: exact, title: exact }, (date.getFullYear() < 1000 ? WITH_ERA : USUAL).format(date));
}

/** @param {number} amount @param {string} noun */
export const count = (amount, noun) => `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {string} word */
export const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {Scope} scope */
export const scopeName = (scope) => [scope.project_id, scope.agent_id, scope.mission_id].filter(Boolean).join(" / ");

/** @param {{ private_subject_id: string | null }} place */
export const audience = ({ private_subject_id: owner }) => (owner ? `Private to ${owner}` : "Shared");

/** @param {Workspace} workspace */
export const workspaceName = (workspace) => `${scopeName(workspace.scope)} · ${audience(workspace)}`;

/** @param {EpisodeType} type */
export const typeName = (type) =>
  typeof type === "string" ? type.replace("TaskExecution", "Task execution") : `${type.Custom} (custom)`;

/** Enough of a record to know it by. @param {MemoryRecord} record */
export const excerpt = ({ payload }) =>
  payload ? payload.content.primary.trim().slice(0, 400) || "Memory with no text" : "Deleted memory";
