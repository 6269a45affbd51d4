// A run's map: the flow, with the worst result at each node and edge.

import { Canvas } from "./flow-canvas.js";
import { graphOf, nameOf, placesOf } from "./flow-graph.js";
import { action, byId, counted, linksOf, list, make } from "./flow-parts.js";
import { ask } from "./site.js";

const RESULTS = {
  failed: { tone: "fail", label: "Failed" },
  unsure: { tone: "unsure", label: "Unsure" },
  error: { tone: "error", label: "Tester error" },
  passed: { tone: "pass", label: "Passed" },
  not_visited: { tone: "idle", label: "Not visited" },
  not_verified: { tone: "barred", label: "Not verified" },
};
const TROUBLES = ["failed", "unsure", "error"];

let [map, shownFor, isLoading] = [null, null, false];
const canvas = new Canvas({ markOf: (item) => RESULTS[markOf(item).result], onChoose: showPanel });

function markOf({ kind, id, index, from, data }) {
  if (kind === "misroute") return data.mark;
  return kind === "node" ? map.nodes[id] : kind === "edge" ? map.edges[index] : map.advances[from.id];
}

const badge = (result, text = RESULTS[result].label) => make("span", { className: `badge ${RESULTS[result].tone}` }, text);
const badgeOf = (item) => badge(markOf(item).result);
const callLink = (mark, className) =>
  mark.simulation_id && make("a", { href: `/calls/${mark.simulation_id}`, className }, "Open the call");
const troubled = () => TROUBLES.flatMap((result) => canvas.graph.nodes.filter((node) => markOf(node).result === result));

function visit(item) {
  canvas.visit(item);
  byId("panel").querySelector("a, button")?.focus({ preventScroll: true });
}

function showPanel() {
  const parts = canvas.chosen ? about(canvas.chosen) : summary();
  byId("panel").replaceChildren(...parts.flat().filter(Boolean));
}

function summary() {
  const [nodes, misroutes] = [troubled(), canvas.graph.links.filter(({ kind }) => kind === "misroute")];
  const entry = (item, label, why) => make("div", { className: "stack tight" },
    make("div", { className: "row" }, badgeOf(item), action(label, () => visit(item), "pick")),
    make("small", {}, why), callLink(markOf(item), ""));
  const hasResults = canvas.graph.nodes.some((node) => markOf(node).simulation_id);
  const calm = hasResults ? "No node has failed." : "No call has reached a node.";
  return [
    make("h2", {}, nodes.length ? "What to look at" : "Results"),
    nodes.length
      ? list(nodes, (node) => entry(node, node.id, markOf(node).why))
      : make("p", { className: "muted" }, `${calm} Choose a node or an edge to see its calls.`),
    misroutes.length > 0 && [make("h2", {}, "Misroutes"), list(misroutes, (link) => entry(link, link.from.id, misrouted(link.data)))],
  ];
}

const misrouted = ({ input, expected, reached }) => `${input || "It"} led to ${reached}, not to ${expected}.`;

function about(item) {
  const mark = markOf(item);
  const counts = Object.entries(mark.calls).map(([result, count]) => `${RESULTS[result].label}: ${counted(count, "call")}`);
  const quote = (title, text) => text && make("div", {}, make("h3", {}, title), make("p", {}, text));
  return [
    make("h2", {}, nameOf(item)),
    make("div", { className: "row" }, badgeOf(item), make("small", {}, counts.join(". "))),
    mark.simulation_id && make("div", {}, callLink(mark, "button primary")),
    mark.why && make("p", {}, item.kind === "misroute" ? misrouted(item.data) : mark.why),
    item.kind === "node" && quote("Expected", item.data.prompt),
    quote("Heard", mark.heard),
    linksOf(canvas.graph, item, visit, badgeOf),
    make("div", {}, action("Back to the summary", () => canvas.choose(null, true))),
  ];
}

function showNotes() {
  const results = Object.values(map.nodes).map(({ result }) => result);
  const count = (result) => results.filter((other) => other === result).length;
  byId("legend").replaceChildren(
    make("small", {}, "Nodes:"),
    ...Object.keys(RESULTS).filter(count).map((result) => badge(result, `${count(result)} ${RESULTS[result].label.toLowerCase()}`)),
  );
  const flows = Object.entries(map.flows).map(([id, name]) =>
    make("a", { href: `?flow=${encodeURIComponent(id)}`, ariaCurrent: id === map.metric_id ? "page" : null }, name));
  const notes = [
    flows.length > 1 && make("nav", { className: "tabs", ariaLabel: "Flows" }, flows),
    map.has_versions && make("p", { className: "notice idle" }, "The flow was changed between these calls. The latest version that was called is drawn."),
    map.failed_elsewhere && make("p", { className: "notice fail" },
      `${counted(map.failed_elsewhere, "call")} failed in a way that no node shows, such as a metric's target. See the run's results.`),
  ];
  byId("notes").replaceChildren(...notes.filter(Boolean));
  Object.assign(byId("builder"), { href: `/flows/${map.metric_id}`, hidden: !map.is_stored });
}

function show() {
  const isFirst = !canvas.graph;
  const graph = graphOf(map.flow);
  // Misroutes are added after the layout, so that no node moves when one is found.
  const places = placesOf(graph, new Map(Object.entries(map.positions)));
  for (const data of map.misroutes) {
    const key = `misroute ${JSON.stringify([data.source, data.input, data.expected, data.reached])}`;
    const [from, to] = [graph.byId.get(data.source), graph.byId.get(data.reached)];
    graph.links.push({ kind: "misroute", key, data, from, to, label: `${data.input || "it"} went ${from === to ? "back" : "here"}` });
    graph.items.set(key, graph.links.at(-1));
  }
  canvas.show(graph, places);
  if (isFirst) canvas.open(troubled()[0]);
  showNotes();
  const focused = byId("panel").contains(document.activeElement) && document.activeElement.textContent;
  showPanel();
  [...byId("panel").querySelectorAll("a, button")].find((control) => control.textContent === focused)?.focus({ preventScroll: true });
}

async function load() {
  const { changed } = byId("progress").dataset;
  if (isLoading || changed === shownFor) return;
  isLoading = true;
  const began = performance.now();
  try {
    map = await ask(`${location.pathname}.json${location.search}`);
    show();
    shownFor = changed;
  } catch (error) {
    byId("notes").replaceChildren(make("p", { className: "notice error" }, `The map could not be brought up to date. ${error.message}`));
  }
  // A huge run is slow to sum up, and its calls need the processor more.
  await new Promise((done) => setTimeout(done, 2 * (performance.now() - began)));
  isLoading = false;
  // The last result may have come meanwhile.
  if (shownFor === changed) load();
}

document.addEventListener("live", load);
load();
