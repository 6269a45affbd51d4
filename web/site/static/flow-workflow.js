// The Workflow tab: what dragging, keys and buttons do to the draft.

import { ARROWS, Canvas } from "./flow-canvas.js";
import { COLUMN, HEIGHT, Room, WIDTH } from "./flow-graph.js";
import { Panel } from "./flow-panel.js";
import { byId } from "./flow-parts.js";

const NUDGE = 16;

export class Workflow {
  #faults = new Map();

  constructor(draft, threshold) {
    this.draft = draft;
    this.canvas = new Canvas({
      markOf: (item) => this.#faults.has(item.key) && { tone: "fail", label: "has a fault" },
      grab: (item, isPort, point) => {
        if (this.panel.isLocked || item?.kind !== "node") return {};
        return isPort ? this.#connecting(item) : this.#moving(item, point);
      },
      onChoose: () => {
        draft.endRun();
        this.#showPanel();
      },
    });
    this.panel = new Panel(draft, this.canvas, {
      threshold,
      addNext: () => this.#addNext(),
      connect: (from, to) => this.#edit(draft.connect(from, to), "input"),
      remove: () => this.#remove(),
    });
    this.canvas.frame.addEventListener("keydown", (event) => this.#key(event));
    this.panel.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.canvas.choose(this.canvas.chosen, true));
    byId("add")?.addEventListener("click", () => this.#add());
    byId("tidy")?.addEventListener("click", () => {
      draft.tidy();
      this.canvas.open();
    });
  }

  show(isLocked) {
    const { draft, canvas, panel } = this;
    const isOnlyMoved = canvas.graph === draft.graph && isLocked === panel.isLocked;
    const sizeOf = (graph) => `${graph?.nodes.length} ${graph?.links.length}`;
    // Faults go by place in the lists, so they are wrong once those have shifted.
    if (sizeOf(canvas.graph) !== sizeOf(draft.graph)) this.#faults = new Map();
    panel.isLocked = isLocked;
    canvas.frame.classList.toggle("editable", !isLocked);
    canvas.show(draft.graph, draft.places);
    byId("blank").hidden = draft.graph.nodes.length > 0;
    for (const button of document.querySelectorAll("#add, #tidy")) button.disabled = isLocked;
    if (panel.isTyping) panel.showLinks();
    else if (!isOnlyMoved) this.#showPanel();
  }

  mark(faults) {
    this.#faults = Map.groupBy(faults, keyOf);
    this.canvas.redraw();
    this.#showFaults();
  }

  goTo(fault) {
    const item = this.draft.graph.items.get(keyOf(fault));
    if (item) this.#edit(item);
  }

  #showPanel() {
    const focused = this.panel.element.contains(document.activeElement) && document.activeElement.id;
    this.panel.show();
    this.#showFaults();
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }

  #showFaults() {
    const faults = this.#faults.get(this.canvas.chosen?.key.replace("advance", "node")) ?? [];
    this.panel.showFaults(faults.map(({ text }) => text));
  }

  #edit(item, field) {
    this.canvas.visit(item);
    this.panel.focus(field);
  }

  #add() {
    const [x, y] = this.canvas.view.middle;
    const last = this.draft.places[this.canvas.chosen?.kind === "node" ? this.canvas.chosen.index : -1];
    const wish = last ? [last[0] + COLUMN, last[1]] : [x - WIDTH / 2, y - HEIGHT / 2];
    this.#added(this.draft.add(new Room(this.draft.places).take(...wish)), "prompt");
  }

  #addNext() {
    const from = this.canvas.chosen;
    const [x, y] = this.draft.places[from.index];
    this.draft.add(new Room(this.draft.places).take(x + COLUMN, y), from);
    this.#added(this.draft.graph.links.at(-1), "input");
  }

  // While the whole flow can be read at once, keep all of it in sight.
  #added(item, field) {
    if (this.draft.graph.nodes.length <= 12) this.canvas.open(item.to ?? item);
    this.#edit(item, field);
  }

  #remove() {
    const item = this.canvas.chosen;
    this.canvas.choose(null, true);
    this.draft.remove(item);
  }

  #moving(node, [fromX, fromY]) {
    const [x, y] = this.draft.places[node.index];
    const run = Symbol("drag");
    return {
      move: ([toX, toY]) => {
        if (this.canvas.chosen?.key !== node.key) this.canvas.choose(node, true);
        this.draft.move(this.canvas.chosen, [x + toX - fromX, y + toY - fromY], run);
      },
    };
  }

  // Dropped on a node, it makes an edge. Dropped on nothing, it makes the node as well.
  #connecting({ index }) {
    const [x, y] = this.draft.places[index];
    const cancel = () => byId("band").removeAttribute("d");
    return {
      cancel,
      move: ([toX, toY]) => byId("band").setAttribute("d", `M${x + WIDTH},${y + HEIGHT / 2}L${toX},${toY}`),
      drop: ([toX, toY]) => {
        cancel();
        const { left, right, top, bottom } = this.canvas.view.box;
        const isSlip = Math.hypot(toX - x - WIDTH, toY - y - HEIGHT / 2) < 30;
        if (isSlip || toX < left || toX > right || toY < top || toY > bottom) return;
        const [from, to] = [this.draft.graph.nodes[index], this.canvas.nodeAt([toX, toY])];
        if (to) this.draft.connect(from, to);
        else this.draft.add([toX, toY - HEIGHT / 2], from);
        this.#edit(this.draft.graph.links.at(-1), "input");
      },
    };
  }

  #key(event) {
    const { chosen } = this.canvas;
    if (!chosen || event.target.closest(".over") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") this.panel.focus();
    else if (this.panel.isLocked) return;
    else if (["Delete", "Backspace"].includes(event.key)) this.#remove();
    else if (event.shiftKey && event.key in ARROWS && chosen.kind === "node") {
      const place = this.draft.places[chosen.index].map((value, axis) => value + NUDGE * ARROWS[event.key][axis]);
      this.draft.move(chosen, place, "nudge");
    } else return;
    event.preventDefault();
  }
}

const keyOf = ({ node, edge }) => (node !== null ? `node ${node}` : edge !== null ? `edge ${edge}` : "flow");
