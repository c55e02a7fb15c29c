// Only one process acts in a row, so more lanes than this can overlap without hiding anything.
const mostApart = 3;

// Lanes draws a run with a row for each step and a column for each process. Beside each delayed
// store a bar lasts until its flush, and an arrow leads from the store to each step that passed it.
class Lanes {
  constructor(run, heads, onStep) {
    this.run = run;
    this.boxes = run.steps.map(step => tinted(make(`div.step.${step.marked ? "bad" : ""}.${step.flushes ? "flush" : ""}`,
      make("span.at", step.line > 0 && `${step.line}`), make("span.action", step.action)), step.lane));
    this.rows = run.steps.map((step, i) => {
      this.boxes[i].style.gridColumn = step.lane + 2;
      const row = make("div.row.ahead", make("span.number", `${i + 1}`), this.boxes[i]);
      row.onclick = () => onStep(i + 1);
      return row;
    });
    this.drawing = shape("svg", { class: "drawing", "aria-hidden": true });
    this.body = make("div.rows", this.drawing, this.rows);
    if (run.loop) this.markLoop();
    this.head = make("div.heads", make("span.number", "step"), heads);
    this.element = withAttributes(make("div.lanes", make("div.sheet", this.head, this.body)), { "aria-label": "Steps" });
    const longest = split => run.steps.flatMap(step => split(step.action).map(part => `${step.line} ${part}`.length)).reduce((a, b) => Math.max(a, b));
    this.element.style.setProperty("--word", longest(action => action.split(" ")));
    this.element.style.setProperty("--action", longest(action => [action]));
    this.element.style.setProperty("--lanes", run.lanes.length);
    this.element.classList.toggle("crowded", run.lanes.length > mostApart);
    this.at = 0;
    this.strokes = [];
    new ResizeObserver(() => this.body.isConnected && this.draw()).observe(this.body);
  }

  markLoop() {
    for (const row of this.rows.slice(this.run.loop - 1)) row.classList.add("repeats");
    this.rows[this.run.loop - 1].before(make("div.banner", make("span", "↻ from here on, the steps repeat for ever")));
  }

  // draw measures everything before it adds anything, so the browser lays the rows out only once.
  draw() {
    const origin = this.body.getBoundingClientRect();
    const edges = this.boxes.map(box => {
      const { left, right, top, height } = box.getBoundingClientRect();
      return { left: left - origin.left, right: right - origin.left, y: top - origin.top + height / 2 };
    });
    const flushOf = new Map(this.run.steps.map((step, i) => [step.flushes, i]));
    const waiting = this.run.lanes.map(() => []); // by lane and track, the row in which its bar ends
    this.strokes = [];
    const stroke = (index, kind, d) => {
      const path = tinted(shape("path", { class: kind, d }), this.run.steps[index].lane);
      this.strokes.push({ number: index + 1, path });
    };
    this.run.steps.forEach((step, i) => {
      if (step.buffers) {
        const end = flushOf.get(i + 1) ?? Infinity, tracks = waiting[step.lane];
        const free = tracks.findIndex(until => until < i), track = free < 0 ? tracks.length : free;
        tracks[track] = end;
        const x = edges[i].left, out = x - 6 - 4 * Math.min(track, 3);
        stroke(i, "wait", `M${x},${edges[i].y} H${out} ` + (edges[end] ? `V${edges[end].y} H${x}` : `V${origin.height}`));
      }
      for (const store of step.passes ?? []) {
        const from = edges[store - 1].y, to = edges[i].y, x = edges[i].right;
        const bulge = x + 14 + 4 * Math.min(i + 1 - store, 4);
        stroke(i, "arrow", `M${x},${from} C${bulge},${from} ${bulge + 4},${to} ${x + 7},${to}`);
        stroke(i, "tip", `M${x + 1},${to} l8,-4.5 v9 z`);
      }
    });
    const paths = document.createDocumentFragment();
    for (const { path } of this.strokes) paths.append(path);
    this.drawing.replaceChildren(paths);
    this.show(this.at);
  }

  show(at) {
    this.rows[this.at - 1]?.removeAttribute("aria-current");
    for (let i = Math.min(at, this.at); i < Math.max(at, this.at); i++) this.rows[i].classList.toggle("ahead", i >= at);
    for (const { number, path } of this.strokes) path.classList.toggle("ahead", number > at);
    this.at = at;
    if (at === 0) return this.element.scrollTo(0, 0);
    this.rows[at - 1].setAttribute("aria-current", "step");
    reveal(this.element, this.rows[at - 1], this.head.offsetHeight);
    this.revealSideways(this.boxes[at - 1]);
  }

  // revealSideways leaves room for the bars and arrows beside the box.
  revealSideways(box) {
    const pane = this.element, covered = this.head.firstChild.offsetWidth, margin = 32;
    const least = box.offsetLeft + box.offsetWidth + margin - pane.clientWidth;
    pane.scrollLeft = Math.min(Math.max(pane.scrollLeft, least), box.offsetLeft - margin - covered);
  }
}

