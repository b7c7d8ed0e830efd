// Draws a memory between its evidence, on the left, and the memories it is related to, on the right.

import { memoryAddress } from "./address.js";
import { call } from "./api.js";
import { h, svg } from "./dom.js";
import { excerpt } from "./format.js";
import { standing } from "./verdict.js";
import { note } from "./widgets.js";

const [WIDTH, HEIGHT, GAP_X, GAP_Y, MARGIN] = [236, 96, 52, 14, 4];
const MAX_NODES = 40;

/** What the other memory is to this one, when this one is the relation's source, and when its target. @type {Record<string, string[]>} */
const ROLES = {
  semantic_related: ["Related in meaning", "Related in meaning"],
  same_entity: ["About the same thing", "About the same thing"],
  temporal_before: ["Happened later", "Happened earlier"],
  causal_claim: ["Claimed effect", "Claimed cause"],
  supports: ["Supported by this", "Supports this"],
  contradicts: ["Contradicted by this", "Contradicts this"],
};

/** @typedef {{ record: MemoryRecord, caption: string, tone: Tone, column: number, x?: number, y?: number }} Box */
/** @typedef {{ from: Box, to: Box, isRelation?: boolean }} Arrow */
/** @typedef {{ boxes: Box[], arrows: Arrow[], isCut: boolean }} Drawing */

/** @param {Workspace} workspace @param {Box} root @returns {Promise<Drawing>} */
async function evidence({ workspace_id }, root) {
  const query = { root_record_ids: [root.record.record_id], max_depth: 8, node_limit: MAX_NODES };
  /** @type {{ graph: Graph<{ source: SourceRef, target: SourceRef }> }} */
  const { graph } = await call("/company/memory/graph", { workspace_id, query });
  /** @type {Box[]} */
  const boxes = graph.nodes.slice(1).map(({ record }) => ({ record, caption: "Evidence", tone: "plain", column: -1 }));
  const byId = Object.fromEntries([root, ...boxes].map((box) => [box.record.record_id, box]));
  const arrows = graph.edges.map(({ source, target }) => ({
    from: byId[target.record_id],
    to: byId[source.record_id],
  }));
  // Each source moves left of everything derived from it, so that all arrows point one way.
  for (let pass = 0; pass < query.max_depth; pass++) {
    for (const { from, to } of arrows) from.column = Math.min(from.column, to.column - 1);
  }
  return { boxes, arrows, isCut: graph.coverage.stop_reasons.length > 0 };
}

/** The graph routes leave out whatever is withheld, so a withheld memory's sources are read one by one.
 * @param {Workspace} workspace @param {Box} root @returns {Promise<Drawing>} */
async function directSources({ workspace_id }, root) {
  const boxes = await Promise.all(
    (root.record.derivation?.sources ?? []).map(async ({ record_id, revision }) => {
      /** @type {{ entry: Entry }} */
      const { entry } = await call("/company/memory/read", { workspace_id, record_id });
      const hasChanged = entry.eligibility.eligible && entry.record.revision !== revision;
      const [tone, label] = hasChanged ? /** @type {const} */ (["warn", "Changed since"]) : standing(entry);
      /** @type {Box} */
      const box = { record: entry.record, caption: "Evidence", tone: "plain", column: -1 };
      return tone === "good" ? box : { ...box, caption: `Evidence · ${label}`, tone };
    }),
  );
  return { boxes, arrows: boxes.map((from) => ({ from, to: root })), isCut: false };
}

/** @param {Workspace} workspace @param {Box} root @returns {Promise<Drawing>} */
async function relations({ workspace_id }, root) {
  const id = root.record.record_id;
  const query = { root_record_ids: [id], max_depth: 1, node_limit: MAX_NODES, edge_limit: MAX_NODES };
  /** @type {{ graph: Graph<Relation> }} */
  const { graph } = await call("/company/memory/graph/typed", { workspace_id, query });
  const records = Object.fromEntries(graph.nodes.map(({ record }) => [record.record_id, record]));
  const own = graph.edges.filter(({ input }) => input.source.record_id === id || input.target.record_id === id);
  const arrows = own.map(({ input: { source, target, kind } }) => {
    const isOutgoing = source.record_id === id;
    const record = records[(isOutgoing ? target : source).record_id];
    /** @type {Box} */
    const box = {
      record,
      caption: ROLES[kind][isOutgoing ? 0 : 1],
      tone: kind === "contradicts" ? "bad" : "plain",
      column: 1,
    };
    return { from: isOutgoing ? root : box, to: isOutgoing ? box : root, isRelation: true };
  });
  const boxes = arrows.map(({ from, to }) => (from === root ? to : from));
  return { boxes, arrows, isCut: graph.coverage.stop_reasons.some((reason) => reason !== "depth_limit") };
}

/** Give each box its place, and return the size of the whole. @param {Box[]} boxes */
function arrange(boxes) {
  const columns = [...Map.groupBy(boxes, (box) => box.column)].sort(([a], [b]) => a - b).map(([, column]) => column);
  const rows = Math.max(...columns.map((column) => column.length));
  columns.forEach((column, across) =>
    column.forEach((box, down) => {
      box.x = MARGIN + across * (WIDTH + GAP_X);
      box.y = MARGIN + (down + (rows - column.length) / 2) * (HEIGHT + GAP_Y);
    }),
  );
  return {
    width: columns.length * (WIDTH + GAP_X) - GAP_X + 2 * MARGIN,
    height: rows * (HEIGHT + GAP_Y) - GAP_Y + 2 * MARGIN,
  };
}

/** @param {Arrow} arrow */
function line({ from: { x: fromX = 0, y: fromY = 0 }, to: { x: toX = 0, y: toY = 0 }, isRelation }) {
  const [x1, x2] = fromX < toX ? [fromX + WIDTH, toX - 2] : [fromX, toX + WIDTH + 2];
  // Arrows that share a box meet it at different heights.
  const lean = Math.max(-32, Math.min(32, (toY - fromY) / 5));
  const [y1, y2, middle] = [fromY + HEIGHT / 2 + lean, toY + HEIGHT / 2 - lean, (x1 + x2) / 2];
  const d = `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - Math.sign(x2 - x1) * 8} ${y2}H${x2}`;
  return svg("path", { d, class: isRelation ? "edge relation" : "edge", "marker-end": "url(#tip)" });
}

/** @param {Workspace} workspace @param {Entry} entry */
export async function connections(workspace, { record, eligibility }) {
  /** @type {Box} */
  const root = { record, caption: "This memory", tone: "good", column: 0 };
  const parts = await Promise.all(
    eligibility.eligible ? [evidence(workspace, root), relations(workspace, root)] : [directSources(workspace, root)],
  );
  const boxes = [root, ...parts.flatMap((part) => part.boxes)].sort((a, b) => a.column - b.column);
  const withheld = !eligibility.eligible && "Relations are not served while a memory is withheld.";
  if (boxes.length === 1)
    return note("It was not derived from other memories. ", withheld || "No current relation names it.");

  const { width, height } = arrange(boxes);
  const tip = svg(
    "marker",
    { id: "tip", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const nodes = boxes.map((box) => {
    const label = [h("span", { class: "caption" }, box.caption), h("span", { class: "text" }, excerpt(box.record))];
    const node =
      box === root
        ? h("div", { class: "node root" }, label)
        : h("a", { class: `node ${box.tone}`, href: memoryAddress(workspace, box.record.record_id) }, label);
    for (const [name, pixels] of Object.entries({ x: box.x, y: box.y, width: WIDTH, height: HEIGHT })) {
      node.style.setProperty(`--${name}`, `${pixels}px`);
    }
    return node;
  });
  const arrows = parts.flatMap((part) => part.arrows);
  const lines = svg("svg", { width, height, "aria-hidden": "true" }, tip, arrows.map(line));
  const graph = h("div", { class: "graph", role: "group", "aria-label": "Graph" }, h("div", {}, lines, nodes));
  requestAnimationFrame(() => (graph.scrollLeft = (root.x ?? 0) - (graph.clientWidth - WIDTH) / 2));
  return [
    graph,
    note(
      h(
        "span",
        { class: "legend" },
        arrows.some((arrow) => !arrow.isRelation) && "Solid arrows lead from evidence to what was derived from it. ",
        arrows.some((arrow) => arrow.isRelation) && "Dashed arrows are relations that an agent or a person asserted.",
      ),
      withheld,
      parts.some((part) => part.isCut) && " There are more connections than are drawn here.",
    ),
  ];
}
