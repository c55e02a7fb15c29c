// A buffer shows this many rows. With more stores, the last row counts the rest.
const mostSlots = 4;

// stateAfter replays the first count steps. A buffer holds the numbers of the steps that filled it.
function stateAfter(run, count) {
  const state = { memory: run.cells.map(cell => cell.value), buffers: run.lanes.map(() => []), places: run.lanes.map(() => 0), deepest: 0 };
  run.steps.slice(0, count).forEach((step, i) => {
    const buffer = state.buffers[step.lane];
    for (const write of step.writes ?? []) state.memory[write.cell] = write.value;
    if (step.buffers) state.deepest = Math.max(state.deepest, buffer.push(i + 1));
    if (step.flushes) buffer.splice(buffer.indexOf(step.flushes), 1);
    else state.places[step.lane] = step.line;
  });
  return state;
}

// Machine shows memory, and under it the store buffer of each process, which drains upwards.
class Machine {
  constructor(run) {
    this.run = run;
    this.cells = run.cells.map(cell => make("span.cell", titled(make("span.name", cell.name)), make("b.value")));
    this.pane = make("div.cells", this.cells);
    this.memory = make("div.memory", make("span.label", "Memory"), this.pane);
    this.memory.hidden = run.cells.length === 0;
    this.buffers = run.lanes.map(() => make("div.buffer"));
    this.heads = run.lanes.map((name, lane) => tinted(make("div.head", run.buffered && this.buffers[lane], titled(make("span.tag", name))), lane));
    // Sizes that depend only on the whole run keep the lanes still while it plays.
    const slots = Math.max(1, Math.min(mostSlots, stateAfter(run, run.steps.length).deepest));
    for (const buffer of this.buffers) buffer.style.setProperty("--slots", slots);
    const widths = run.cells.map(cell => cell.value.length);
    for (const { cell, value } of run.steps.flatMap(step => step.writes ?? [])) widths[cell] = Math.max(widths[cell], value.length);
    this.cells.forEach((cell, i) => cell.style.setProperty("--width", widths[i]));
  }

  show(state, step) {
    const written = (step?.writes ?? []).map(write => write.cell), read = step?.reads ?? [];
    this.cells.forEach((cell, i) => {
      cell.lastChild.textContent = state.memory[i];
      cell.classList.toggle("written", written.includes(i));
      cell.classList.toggle("read", read.includes(i));
    });
    const touched = [...written, ...read].map(i => tinted(this.cells[i], step.lane));
    if (touched.length) reveal(this.pane, touched[0]);
    state.buffers.forEach((stores, lane) => {
      const shown = stores.length > mostSlots ? stores.slice(0, mostSlots - 1) : stores;
      const slots = shown.map(store => titled(make(`span.store.${step?.passes?.includes(store) ? "bad" : ""}`, this.run.steps[store - 1].buffers)));
      if (shown.length < stores.length) {
        const rest = stores.slice(shown.length).map(store => this.run.steps[store - 1].buffers);
        slots.push(withAttributes(make("span.store.more", `${rest.length} more`), { title: rest.join("\n") }));
      }
      this.buffers[lane].replaceChildren(...slots);
    });
  }

  // animate moves the value of a step along the way that it takes. The box is the step's in its lane.
  animate(step, box) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const buffer = this.buffers[step.lane];
    if (step.buffers) this.fly(step.buffers, step.lane, box, buffer.lastChild);
    for (const { cell, value } of step.writes ?? []) {
      this.fly(`${this.run.cells[cell].name}=${value}`, step.lane, step.flushes ? buffer : box, this.cells[cell]);
    }
    for (const cell of step.reads ?? []) {
      if (!step.writes) this.fly(this.cells[cell].lastChild.textContent, step.lane, this.cells[cell], box);
    }
  }

  fly(text, lane, from, to) {
    const centre = element => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return `translate(${left + width / 2}px, ${top + height / 2}px) translate(-50%, -50%)`;
    };
    const flier = tinted(make("span.store.flier", text), lane);
    document.body.append(flier);
    const frames = [{ transform: centre(from) }, { transform: centre(to), opacity: 1, offset: 0.8 }, { transform: centre(to), opacity: 0 }];
    flier.animate(frames, { duration: 480, easing: "ease-in-out" }).onfinish = () => flier.remove();
  }
}

