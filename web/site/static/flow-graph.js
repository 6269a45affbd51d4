// A flow, perhaps half written, as nodes and links, and where each node is drawn.

import { hierarchy, tree } from "./vendor/d3-hierarchy/d3-hierarchy.min.mjs";

export const WIDTH = 184;
export const HEIGHT = 72;
export const COLUMN = WIDTH + 112;
export const ROW = HEIGHT + 40;
const MIN_BAND_ROWS = 24;

// Values are read as leniently as the server reads them.
export const textOf = (value) =>
  typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
export const idOf = (value) => textOf(value).trim();
export const isOn = (value) => /^(true|t|yes|y|on|1|1\.0)$/i.test(idOf(value));
export const keywordOf = (value) => idOf(value).toLowerCase().replace(/[\s-]+/g, "_");

/** `links` holds edges and auto-advances. One whose end is an unknown id lacks `from` or `to`. */
export function graphOf(flow) {
  const nodes = (flow.nodes ?? []).map((data, index) => ({
    kind: "node", key: `node ${index}`, index, data, id: idOf(data.id), isTerminal: isOn(data.terminal),
  }));
  const byId = new Map(nodes.toReversed().map((node) => [node.id, node]));
  const links = [];
  const link = (kind, index, data, from, to, label) =>
    links.push({ kind, key: `${kind} ${index}`, index, data, from, to: byId.get(idOf(to)), label });
  for (const node of nodes) {
    const next = idOf(node.data.auto_advance_to);
    if (next) link("advance", node.index, node.data, node, next, "then");
  }
  for (const [index, data] of (flow.edges ?? []).entries()) {
    link("edge", index, data, byId.get(idOf(data.source)), data.destination, labelOf(data));
  }
  const items = new Map([...nodes, ...links].map((item) => [item.key, item]));
  return { nodes, links, byId, items, start: byId.get(idOf(flow.start_node)) };
}

function labelOf(edge) {
  const event = keywordOf(edge.event) || "input";
  const label = idOf(edge.input) || (event === "input" ? "…" : event.replace("_", " "));
  return isOn(edge.never) ? `${label} · never` : label;
}

export function nameOf(item) {
  if (item.kind === "node") return `Node ${item.id}`;
  const ends = `from ${item.from?.id ?? "nowhere"} to ${item.to?.id ?? "nowhere"}`;
  if (item.kind === "advance") return `Auto-advance ${ends}`;
  return `${item.kind === "edge" ? "Edge" : "Misroute"} ${item.label} ${ends}`;
}

/** Each node's [x, y], by its index. `positions` maps the ids of those that were put by hand. */
export function placesOf(graph, positions) {
  const { root, order } = spanningTree(graph);
  const places = graph.nodes.map((node) => graph.byId.get(node.id) === node && positions.get(node.id));
  if (places.some(Boolean)) {
    const room = new Room(places.filter(Boolean));
    for (const { node, parent } of order) {
      const [x, y] = parent.node ? places[parent.node.index] : [-COLUMN, 0];
      places[node.index] ||= room.take(x + COLUMN, y);
    }
    return places;
  }
  layOut(hierarchy(root).count(), places);
  return places;
}

// A tall tree would be a thin line when seen whole, so its branches are set in bands, side by side.
function layOut(whole, places) {
  const tidy = tree().nodeSize([ROW, COLUMN]).separation((a, b) => (a.parent === b.parent ? 1 : 1.2));
  const bandWidth = (whole.height + 0.4) * COLUMN;
  const bandRows = Math.max(Math.sqrt((whole.value * bandWidth) / ROW / 1.5), MIN_BAND_ROWS);
  const isSplit = (part) => whole.value > bandRows && part.value > bandRows / 3;
  let [left, top] = [-COLUMN, 0];
  whole.eachBefore((part) => {
    if (isSplit(part) || (part.parent && !isSplit(part.parent))) return;
    const branch = tidy(hierarchy(part.data)).descendants();
    const [first, last] = [Math.min, Math.max].map((pick) => pick(...branch.map(({ x }) => x)));
    if (top && top + last - first > bandRows * ROW) [left, top] = [left + bandWidth, 0];
    const put = ({ node }, depth, y) => node && (places[node.index] = [left + depth * COLUMN, top + y].map(Math.round));
    for (const { data, depth, x } of branch) put(data, part.depth + depth, x - first);
    // The nodes that lead to it stand beside their first branch.
    for (let at = part; at.parent?.children[0] === at; at = at.parent) put(at.parent.data, at.parent.depth, branch[0].x - first);
    top += last - first + ROW * 1.2;
  });
}

// A menu is a tree with some ways back, so each node hangs from the nearest way to it.
function spanningTree({ nodes, links, start }) {
  const onward = nodes.map(() => []);
  const entered = new Set();
  for (const { from, to } of links) {
    if (from && to) onward[from.index].push(to);
    if (from && to) entered.add(to);
  }
  const root = { children: [] };
  const order = [];
  const seen = new Set();
  const hang = (node, parent) => {
    if (!node || seen.has(node)) return;
    seen.add(node);
    order.push({ node, parent, children: [] });
    parent.children.push(order.at(-1));
  };
  let done = 0;
  for (const first of [start, ...nodes.filter((node) => !entered.has(node)), ...nodes]) {
    hang(first, root);
    for (; done < order.length; done++) {
      for (const next of onward[order[done].node.index]) hang(next, order[done]);
    }
  }
  return { root, order };
}

/** Finds free places among those that are taken. */
export class Room {
  #cells = new Map();
  #searched = new Map();

  constructor(places) {
    for (const place of places) this.#hold(place);
  }

  /** The first free place from here down. */
  take(x, y) {
    const wish = `${x} ${y}`;
    let place = [Math.round(x), Math.round(this.#searched.get(wish) ?? y)];
    while (!this.#isFree(place)) place = [place[0], place[1] + ROW / 4];
    this.#searched.set(wish, place[1]);
    this.#hold(place);
    return place;
  }

  #hold(place) {
    const cell = cellOf(...place);
    if (!this.#cells.has(cell)) this.#cells.set(cell, []);
    this.#cells.get(cell).push(place);
  }

  #isFree([x, y]) {
    const around = [-1, 0, 1].flatMap((i) => [-1, 0, 1].map((j) => cellOf(x + i * COLUMN, y + j * ROW)));
    const overlaps = ([left, top]) => Math.abs(left - x) < WIDTH + 16 && Math.abs(top - y) < HEIGHT + 24;
    return !around.some((cell) => this.#cells.get(cell)?.some(overlaps));
  }
}

const cellOf = (x, y) => `${Math.floor(x / COLUMN)} ${Math.floor(y / ROW)}`;

const MAX_ENTERING = 3;

/**
 * How each link runs. One that leads rightwards has its label before its destination. Any other,
 * and any past the third into a node, is an aside, with its label under its source.
 */
export function routesOf(links, places) {
  const entering = new Map();
  const leaving = new Map();
  const join = (groups, node, link) => (groups.get(node) ?? groups.set(node, []).get(node)).push(link);
  for (const link of links.filter(({ from }) => from)) {
    const gap = link.to && places[link.to.index][0] - places[link.from.index][0] - WIDTH;
    const isDirect = gap > 48 && (entering.get(link.to)?.length ?? 0) < MAX_ENTERING;
    if (isDirect) join(entering, link.to, link);
    else join(leaving, link.from, link);
  }
  const routes = [];
  for (const group of entering.values()) {
    group.sort((a, b) => places[a.from.index][1] - places[b.from.index][1]);
    group.forEach((link, rank) => routes.push({ link, rank, of: group.length, isAside: false }));
  }
  for (const group of leaving.values()) {
    group.forEach((link, rank) => routes.push({ link, rank, of: group.length, isAside: true }));
  }
  return routes;
}

/** A route's SVG path, and the middle and the greatest width of its label. */
export function shapeOf({ link, rank, of, isAside }, places) {
  const [x, y] = places[link.from.index];
  const [toX, toY] = places[(link.to ?? link.from).index];
  if (!isAside) {
    const [x1, y1] = [x + WIDTH, y + HEIGHT / 2];
    const y2 = toY + HEIGHT / 2 + (rank - (of - 1) / 2) * 25;
    const bend = Math.max(toX - 56, x1 + 24);
    const middle = (x1 + bend) / 2;
    const path = `M${x1},${y1}C${middle},${y1} ${middle},${y2} ${bend},${y2}H${toX - 1}m-7,-4l7,4l-7,4`;
    return { path, x: toX - 14, y: y2, width: 92 };
  }
  const width = Math.max(WIDTH / of, 22);
  const [x1, y1] = [x + width * (rank + 0.5), y + HEIGHT];
  const label = { x: x1, y: y1 + 17, width: width - 2 };
  if (!link.to) return { path: `M${x1},${y1}v17`, ...label };
  const side = toY > y1 + 30 ? -1 : 1;
  const x2 = link.to === link.from ? x + WIDTH - 10 : toX + WIDTH - 24;
  const y2 = side < 0 ? toY - 1 : toY + HEIGHT + 1;
  const head = `m-4,${7 * side}l4,${-7 * side}l4,${7 * side}`;
  return { path: `M${x1},${y1}v17C${x1},${y1 + 50} ${x2},${y2 + 50 * side} ${x2},${y2}${head}`, ...label };
}
