// Only one process acts in a row, so more lanes than this can overlap without hiding anything.
const mostApart = 3;
// A longer run is drawn in part, around the current step, since every row slows the browser down.
const mostRows = 400;

// Lanes draws a run with a row for each step and a column for each process. Beside each delayed
// store a bar lasts until its flush, and an arrow leads from the store to each step that passed it.
class Lanes {
  constructor(run, heads, onStep) {
    Object.assign(this, { run, heads, onStep, at: 0, strokes: [] });
    this.drawing = shape("svg", { class: "drawing", "aria-hidden": true });
    this.body = make("div.rows");
    this.head = make("div.heads", make("span.number", "step"), heads);
    this.element = withAttributes(make("div.lanes", make("div.sheet", this.head, this.body)), { "aria-label": "Steps" });
    const longest = split => run.steps.flatMap(step => split(step.action).map(part => `${step.line} ${part}`.length)).reduce((a, b) => Math.max(a, b));
    this.element.style.setProperty("--word", longest(action => action.split(" ")));
    this.element.style.setProperty("--action", longest(action => [action]));
    this.element.style.setProperty("--lanes", run.lanes.length);
    this.element.classList.toggle("crowded", run.lanes.length > mostApart);
    this.build(1);
    new ResizeObserver(() => this.body.isConnected && this.draw()).observe(this.body);
  }

  // build makes the rows around the given step, from this.first to this.last.
  build(middle) {
    const { steps, loop } = this.run;
    this.first = Math.max(1, Math.min(middle - mostRows / 2, steps.length - mostRows + 1));
    this.last = Math.min(steps.length, this.first + mostRows - 1);
    this.rows = steps.slice(this.first - 1, this.last).map((step, i) => this.row(step, this.first + i));
    const more = (number, text) => steps[number - 1] ? [button(".beyond", () => this.onStep(number), text)] : [];
    this.body.replaceChildren(this.drawing, ...more(this.first - 1, "Earlier steps"), ...this.rows, ...more(this.last + 1, "Later steps"));
    this.rows[loop - this.first]?.before(make("div.banner", make("span", "↻ from here on, the steps repeat for ever")));
  }

  row(step, number) {
    const box = tinted(make("div.step", make("span.at", step.line > 0 && `${step.line}`), make("span.action", step.action)), step.lane);
    box.classList.toggle("bad", Boolean(step.marked));
    box.classList.toggle("flush", Boolean(step.flushes));
    box.style.gridColumn = step.lane + 2;
    const row = make("div.row", make("span.number", `${number}`), box);
    row.classList.toggle("repeats", this.run.loop > 0 && number >= this.run.loop);
    row.onclick = () => this.onStep(number);
    return row;
  }

  box(number) {
    return this.rows[number - this.first]?.lastChild;
  }

  // draw measures everything before it adds anything, so the browser lays the rows out only once.
  draw() {
    const origin = this.body.getBoundingClientRect(), { steps } = this.run;
    const lefts = this.heads.map(head => head.lastChild.getBoundingClientRect().left - origin.left);
    const level = number => {
      const edges = this.box(number)?.getBoundingClientRect();
      return edges ? edges.top + edges.height / 2 - origin.top : number < this.first ? 0 : origin.height;
    };
    const flushOf = new Map(steps.map((step, i) => [step.flushes, i + 1]));
    const waiting = this.heads.map(() => []); // by lane and track, the step at which its bar ends
    this.strokes = [];
    steps.slice(0, this.last).forEach((step, i) => {
      const number = i + 1, end = flushOf.get(number) ?? Infinity;
      const stroke = (kind, d) => this.strokes.push({ number, path: tinted(shape("path", { class: kind, d }), step.lane) });
      if (step.buffers && end >= this.first) {
        const tracks = waiting[step.lane], free = tracks.findIndex(until => until < number), track = free < 0 ? tracks.length : free;
        tracks[track] = end;
        const x = lefts[step.lane], out = x - 6 - 4 * Math.min(track, 3);
        stroke("wait", `M${this.box(number) ? x : out},${level(number)} H${out} V${level(end)} H${this.box(end) ? x : out}`);
      }
      if (step.passes && this.box(number)) {
        const x = this.box(number).getBoundingClientRect().right - origin.left, to = level(number);
        for (const store of step.passes) {
          const from = level(store), bulge = x + 14 + 4 * Math.min(number - store, 4);
          stroke("arrow", `M${x},${from} C${bulge},${from} ${bulge + 4},${to} ${x + 7},${to}`);
        }
        stroke("tip", `M${x + 1},${to} l8,-4.5 v9 z`);
      }
    });
    this.drawing.replaceChildren();
    for (const { path } of this.strokes) this.drawing.append(path);
    this.show(this.at);
  }

  show(at) {
    this.at = at;
    if (!this.box(Math.max(at, 1))) {
      this.build(at);
      return this.draw();
    }
    this.rows.forEach((row, i) => {
      row.classList.toggle("ahead", this.first + i > at);
      row.ariaCurrent = this.first + i === at ? "step" : null;
    });
    for (const { number, path } of this.strokes) path.classList.toggle("ahead", number > at);
    if (at === 0) return this.element.scrollTo(0, 0);
    reveal(this.element, this.box(at), this.head.offsetHeight);
    this.revealSideways(this.box(at));
  }

  // revealSideways leaves room for the bars and arrows beside the box.
  revealSideways(box) {
    const pane = this.element, covered = this.head.firstChild.offsetWidth, margin = 32;
    const least = box.offsetLeft + box.offsetWidth + margin - pane.clientWidth;
    pane.scrollLeft = Math.min(Math.max(pane.scrollLeft, least), box.offsetLeft - margin - covered);
  }
}

