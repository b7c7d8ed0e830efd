// Application tools: see a feed as an application does, with that application's key and a scope chosen here.

import { send } from "./api.js";
import { fill, h } from "./dom.js";
import { capital, time } from "./format.js";
import { form, paged } from "./loading.js";
import { STREAMS } from "./streams.js";
import { banner, button, emptyState, expandable, field, input, note, rowButton, select } from "./widgets.js";

/** @typedef {(route: string, body: object) => Promise<any>} Ask */

/** @type {Record<string, string>} */
const PLACES = { before: "is before the witness", equal: "is at the witness", after: "is past the witness" };

/** @param {Ask} ask @param {((cursor: Cursor) => void) | null} useAsWitness */
function feed(ask, useAsWitness) {
  /** The first page fixes where this reading ends. @type {Cursor | null} */
  let through = null;
  return paged({
    name: "Feed",
    columns: ["Event", "Position", "By", "Committed", "Actions"],
    /** @returns {Promise<Page<Change & { cursor: Cursor }>>} */
    async read(after) {
      const { page } = await ask("/changes", { query: { after, through, limit: 25 } });
      through = page.high_watermark;
      const rows = page.changes.map((/** @type {{ cursor: Cursor, change?: Change }} */ item) => ({
        ...(item.change ?? item),
        cursor: item.cursor,
      }));
      return { rows, next: page.complete ? null : page.next_cursor };
    },
    cells: ({ kind, cursor, author, committed_at_millis, record_id, relation_id }) => [
      [capital(kind.replace("_", " ")), note(h("code", {}, record_id ?? relation_id))],
      cursor.sequence.toLocaleString(),
      author.subject_id,
      time(committed_at_millis),
      useAsWitness && rowButton("Use as witness", `position ${cursor.sequence}`, () => useAsWitness(cursor)),
    ],
    empty: emptyState("No events", "Nothing has been written to this feed. Check the scope, and whose key it is."),
  });
}

/** @param {Ask} ask @param {string} consumer_id @param {string} text */
async function checkWitness(ask, consumer_id, text) {
  let witness;
  try {
    witness = JSON.parse(text);
  } catch {}
  if (!witness) throw new Error("A witness is a cursor, written as JSON. Paste one, or take one from a feed page.");
  const { diagnostics } = await ask("/consumers/diagnose", { consumer_id, witness });
  if (diagnostics.witness_status !== "compatible") {
    return banner(
      "bad",
      "The witness does not match current history",
      "It comes from another workspace, or from history lost in a restore.",
    );
  }
  const place = PLACES[diagnostics.checkpoint_relative_to_witness] ?? "does not match it";
  return banner(
    "good",
    "The witness matches current history",
    diagnostics.checkpoint
      ? `The saved checkpoint ${place}.`
      : "This key's subject has no checkpoint of that name here.",
  );
}

/** @param {string} stream @param {Consumer} [consumer] */
export function applicationTools(stream, consumer) {
  const { path, version, isVerified } = STREAMS[stream];
  const key = input({ type: "password", required: true });
  const [project, agent, mission, name] = [input({ required: true }), input({ required: true }), input(), input()];
  const visibility = select([
    ["shared", "Shared"],
    ["private", "Private to the key's subject"],
  ]);
  const witness = h("textarea", { rows: 2, spellcheck: "false" });
  const result = h("div", { class: "slot", "aria-live": "polite" });
  const check = h("button", {}, "Check witness");

  /** @param {Consumer} consumer */
  function adopt({ scope, consumer_id }) {
    [project.value, agent.value, mission.value] = [scope.project_id, scope.agent_id, scope.mission_id ?? ""];
    [visibility.value, name.value] = [scope.visibility, consumer_id];
  }

  /** @param {Cursor} cursor */
  function useAsWitness(cursor) {
    witness.value = JSON.stringify(cursor);
    check.focus();
  }

  /** @param {HTMLElement | null} submitter */
  async function run(submitter) {
    const token = key.value.trim();
    const scope = {
      project_id: project.value,
      agent_id: agent.value,
      mission_id: mission.value || null,
      visibility: visibility.value,
    };
    /** @type {Ask} */
    const ask = (route, body) => send(token, path + route, { contract_version: version, scope, ...body });
    fill(result);
    fill(
      result,
      submitter === check
        ? await checkWitness(ask, name.value, witness.value)
        : feed(ask, isVerified ? useAsWitness : null),
    );
  }

  return expandable(
    "Application tools",
    note(
      "These use an application's key in a scope you choose, and move no checkpoint. Like any request, one that succeeds registers its agent.",
    ),
    consumer &&
      h(
        "div",
        {},
        button("Use this consumer's scope", () => adopt(consumer)),
      ),
    form(
      run,
      [
        h(
          "div",
          { class: "grid" },
          field("Project", project),
          field("Agent", agent),
          field("Mission (optional)", mission),
          field("Visibility", visibility),
        ),
        h(
          "div",
          { class: "grid" },
          field("Application key", key, "A key of the checkpoint's owner. It is forgotten when you leave Consumers."),
          isVerified && field("Consumer ID", name, "Needed to check a witness."),
        ),
        isVerified &&
          field("Witness", witness, "The cursor that the application stored beside its own effects, as JSON."),
      ],
      [h("button", {}, "Read feed page"), isVerified && check],
    ),
    result,
  );
}
