// Erasure: first a dry run that counts, then a confirmation of exactly what was counted.

import { reload } from "./address.js";
import { call } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { count, workspaceName } from "./format.js";
import { banner, choice, facts, field, input } from "./widgets.js";

/** @param {string} title @param {[label: string, selection: object][]} choices */
function erase(title, choices) {
  let hasBegun = false;
  const dialog = openDialog(title, () => hasBegun && reload());
  const radios = choices.map((_, at) => input({ type: "radio", name: "selection", checked: at === 0 }));
  const reason = input({ required: true });

  async function dryRun() {
    const [label, selection] = choices[radios.findIndex((radio) => radio.checked)];
    const request = { selection, reason: reason.value };
    const { remaining_records: found } = await call("/company/memory/erase", { ...request, dry_run: true });
    if (!found) return dialog.tell(banner("plain", "Nothing to erase", "No content is left in this selection."));

    const progress = h("p", { class: "slot", role: "status" });
    let erased = 0;
    async function run() {
      hasBegun = true;
      for (let remaining = found; remaining > 0;) {
        const reply = await call("/company/memory/erase", request);
        erased += reply.erased_records;
        remaining = reply.remaining_records;
        fill(progress, `${erased.toLocaleString()} erased, ${remaining.toLocaleString()} to go.`);
      }
      dialog.tell(banner("good", `Erased ${count(erased, "record")}`, "The access log has the reason."));
    }
    dialog.ask(
      [
        banner(
          "warn",
          `The dry run found ${count(found, "record")}`,
          "Nothing has changed yet. Erasing removes the content for good.",
          "record_ids" in selection && " Conclusions derived from it keep their text until you erase them too.",
        ),
        facts({ Erase: label, Reason: request.reason }),
        choice("I understand that this cannot be undone", input({ type: "checkbox", required: true })),
        progress,
      ],
      `Erase ${count(found, "record")}`,
      run,
      "danger",
    );
  }

  dialog.ask(
    [
      h(
        "fieldset",
        {},
        h("legend", {}, "What to erase"),
        choices.map(([label], at) => choice(label, radios[at])),
      ),
      field("Reason", reason, "It stays in the access log, so keep personal data out of it."),
    ],
    "Dry run",
    dryRun,
  );
}

/** @param {Workspace} workspace */
export function eraseWorkspace(workspace) {
  const { workspace_id, private_subject_id } = workspace;
  /** @type {[string, object][]} */
  const choices = [[workspaceName(workspace), { workspace_id }]];
  if (private_subject_id) choices.push([`Every private workspace of ${private_subject_id}`, { private_subject_id }]);
  erase("Erase memory", choices);
}

/** @param {Workspace} workspace @param {MemoryRecord} record */
export const eraseRecord = ({ workspace_id }, { record_id }) =>
  erase("Erase this memory", [["This one record", { workspace_id, record_ids: [record_id] }]]);
