// Consumers: the checkpoints that applications have saved in the company's feeds.

import { address } from "./address.js";
import { call } from "./api.js";
import { consumerAddress } from "./consumer.js";
import { fill, h } from "./dom.js";
import { scopeName, time } from "./format.js";
import { paged } from "./loading.js";
import { observe, progress, streamOf, STREAMS } from "./streams.js";
import { applicationTools } from "./tools.js";
import { emptyState, heading, note, pill, search, tabs } from "./widgets.js";

/** @param {Record<string, string>} values */
export function consumers(values) {
  const stream = streamOf(values.stream);
  const text = values.text?.trim() || undefined;
  // The directory does not say how far behind a row is. One read at a time leaves the server's slots to others.
  let observing = Promise.resolve();

  /** @param {ConsumerEntry} entry */
  function cells({ consumer, sequence, updated_at_millis }) {
    const distance = h("span", {}, note("Checking…"));
    observing = observing.then(async () => {
      fill(
        distance,
        await observe(consumer).then(
          (seen) => pill(...progress(seen)),
          () => note("Could not be read"),
        ),
      );
    });
    return [
      [
        h("a", { class: "title", href: consumerAddress(consumer) }, consumer.consumer_id),
        note(scopeName(consumer.scope)),
      ],
      consumer.subject_id,
      consumer.private_subject_id ?? note("None (shared)"),
      distance,
      [`Position ${sequence.toLocaleString()}`, note(time(updated_at_millis))],
    ];
  }

  return [
    heading("Consumers", "Each row is a checkpoint: the place in a feed that an application last saved."),
    h(
      "div",
      { class: "toolbar" },
      tabs(
        "Stream",
        Object.entries(STREAMS).map(([kind, { label }]) => [
          label,
          address("consumers", { stream: kind, text }),
          kind === stream,
        ]),
      ),
      search("Consumer, owner, project or agent", text, (text) => address("consumers", { stream, text })),
    ),
    paged({
      name: "Consumers",
      columns: ["Consumer", "Checkpoint owner", "Private memory owner", "Progress", "Saved"],
      async read(cursor) {
        const query = { kind: stream, text, limit: 25, max_scanned_records: 1000, cursor: cursor ?? undefined };
        const { page } = await call("/company/memory/consumers/query", { query });
        return { rows: page.entries, next: page.next_cursor };
      },
      cells,
      more: "Continue discovery",
      patience: 0,
      empty: text
        ? emptyState("No match in this stream", "Clear the search, or look in the other streams.")
        : emptyState(
            "No consumers in this stream",
            "A consumer appears once it saves a checkpoint. Look in the other streams too.",
          ),
    }),
    applicationTools(stream),
  ];
}
