// A sheet that pans and zooms, by mouse, touch and keyboard.

const DRAG_PX = 4;

export class View {
  x = 0;
  y = 0;
  zoom = 1;
  minZoom = 0.02;
  #pointers = new Map();
  #gesture = null;

  /**
   * `grab(target, point)` is asked at each press, and returns any of {move, drop, cancel, tap}.
   * Without `move`, dragging pans. Points are in the sheet's own units.
   */
  constructor(frame, grab, changed) {
    Object.assign(this, { frame, changed });
    frame.addEventListener("pointerdown", (event) => this.#press(event, grab));
    frame.addEventListener("pointermove", (event) => this.#move(event));
    frame.addEventListener("pointerup", (event) => this.#release(event));
    frame.addEventListener("pointercancel", (event) => this.#release(event));
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(changed).observe(frame);
  }

  /** What is in sight. */
  get box() {
    const [left, top] = [-this.x / this.zoom, -this.y / this.zoom];
    const [width, height] = [this.frame.clientWidth / this.zoom, this.frame.clientHeight / this.zoom];
    return { left, top, width, height, right: left + width, bottom: top + height };
  }

  get middle() {
    const { left, top, width, height } = this.box;
    return [left + width / 2, top + height / 2];
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return [(clientX - left - this.x) / this.zoom, (clientY - top - this.y) / this.zoom];
  }

  pan(x, y) {
    this.x += x;
    this.y += y;
    this.changed();
  }

  zoomBy(factor, [x, y] = this.middle) {
    const before = this.zoom;
    this.zoom = Math.min(Math.max(before * factor, this.minZoom), 2);
    this.pan(x * (before - this.zoom), y * (before - this.zoom));
  }

  centre([x, y], zoom = this.zoom) {
    this.zoom = zoom;
    this.x = Math.round(this.frame.clientWidth / 2 - x * zoom);
    this.y = Math.round(this.frame.clientHeight / 2 - y * zoom);
    this.changed();
  }

  #press(event, grab) {
    if (event.button !== 0 || event.target.closest(".over")) return;
    this.frame.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#gesture?.cancel?.();
    const isPinch = this.#pointers.size > 1;
    this.#gesture = isPinch ? { hasMoved: true } : grab(event.target, this.pointOf(event));
  }

  #move(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last || !(this.#gesture.hasMoved ||= apart(event, last) >= DRAG_PX)) return;
    this.#pointers.set(event.pointerId, event);
    if (this.#gesture.move) return this.#gesture.move(this.pointOf(event));
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) this.zoomBy(apart(event, other) / (apart(last, other) || 1), this.pointOf(other));
    const share = 1 / this.#pointers.size;
    this.pan((event.clientX - last.clientX) * share, (event.clientY - last.clientY) * share);
  }

  #release(event) {
    if (!this.#pointers.delete(event.pointerId) || this.#pointers.size) return;
    const gesture = this.#gesture;
    this.#gesture = null;
    if (event.type === "pointercancel") gesture.cancel?.();
    else if (gesture.hasMoved) gesture.drop?.(this.pointOf(event));
    else gesture.tap?.();
  }

  // Until the sheet has been clicked, the wheel scrolls the page.
  #wheel(event) {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && !this.frame.contains(document.activeElement)) return;
    event.preventDefault();
    if (isZoom) this.zoomBy(2 ** (-Math.max(Math.min(event.deltaY, 30), -30) / 100), this.pointOf(event));
    else this.pan(-event.deltaX, -event.deltaY);
  }
}

const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
