const playInterval = 900; // milliseconds

// Stepper keeps the lanes, the machine and the source at one step of a run. Step 0 is the start.
class Stepper {
  constructor(run, source) {
    Object.assign(this, { run, source, last: run.steps.length, at: 0 });
    this.machine = new Machine(run);
    this.lanes = new Lanes(run, this.machine.heads, step => this.seek(step));
    this.actions = {
      Home: () => this.seek(0),
      ArrowLeft: () => this.seek(this.at - 1),
      " ": () => this.timer ? this.pause() : this.play(),
      ArrowRight: () => this.seek(this.following()),
      End: () => this.seek(this.last),
      n: () => this.seekNext(step => step.marked),
    };
    const control = (name, key, label, d) => {
      const icon = shape("svg", { viewBox: "0 0 16 16" });
      icon.append(shape("path", { d }));
      return withAttributes(button(`.control.${name}`, this.actions[key], icon), { title: label, "aria-label": label });
    };
    this.playButton = control("play", " ", "Play or pause (Space)", "");
    this.slider = withAttributes(make("input"), { type: "range", min: 0, max: this.last, "aria-label": "Step" });
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.counter = make("span.counter");
    this.counter.style.setProperty("--digits", `${this.last}`.length);
    this.caption = withAttributes(make("p.caption"), { "aria-live": "polite" });
    this.element = withAttributes(make("section.run",
      run.title && make("div.heading", make("h2", run.title), make("p", run.subtitle)),
      make("div.controls",
        control("first", "Home", "Start (Home)", "M4 3v10M12 3 7 8l5 5"),
        control("back", "ArrowLeft", "Back (←)", "M10.5 3l-5 5 5 5"),
        this.playButton,
        control("forward", "ArrowRight", "Forward (→)", "M5.5 3l5 5-5 5"),
        control("last", "End", "End (End)", "M12 3v10M4 3l5 5-5 5"),
        this.slider, this.counter),
      this.caption, this.machine.memory, this.lanes.element, this.legend()), { "aria-label": "Run" });
    this.pause();
    source.offer(run.steps);
  }

  legend() {
    const has = test => this.run.steps.some(test), key = name => make("kbd", name);
    return make("footer.legend",
      has(step => step.buffers) && make("span", make("i.sample.wait"), "waits in the buffer"),
      has(step => step.passes) && make("span", make("i.sample.arrow", "⤸"), "passed by"),
      make("span.keys", key("←"), key("→"), " step ", key("Space"), " play ", has(step => step.marked) && [key("N"), " next red step"]));
  }

  // start opens at the step that explains the most.
  start() {
    this.show(this.run.steps.findIndex(step => step.passes) + 1 || this.run.loop || this.last);
  }

  following() {
    return this.at === this.last && this.run.loop ? this.run.loop : this.at + 1;
  }

  seek(step) {
    this.pause();
    this.show(step);
  }

  // seekNext goes to the next step that passes the test, and from the last such step to the first.
  seekNext(test) {
    const found = this.run.steps.flatMap((step, i) => test(step) ? i + 1 : []);
    if (found.length) this.seek(found.find(number => number > this.at) ?? found[0]);
  }

  play() {
    this.show(this.following() > this.last ? 0 : this.following());
    this.setTimer(setInterval(() => {
      this.show(this.following());
      if (this.following() > this.last) this.pause();
    }, playInterval));
  }

  pause() {
    clearInterval(this.timer);
    this.setTimer(0);
  }

  setTimer(timer) {
    this.timer = timer;
    this.playButton.setAttribute("aria-pressed", Boolean(timer));
    this.playButton.querySelector("path").setAttribute("d", timer ? "M4.5 3.5h1.5v9h-1.5zM10 3.5h1.5v9h-1.5z" : "M5 3v10l8-5z");
  }

  show(wanted) {
    const at = Math.max(0, Math.min(wanted, this.last)), advances = at === this.following() && this.counter.textContent;
    const step = this.run.steps[at - 1], state = stateAfter(this.run, at);
    this.at = this.slider.value = at;
    this.counter.textContent = `step ${at} of ${this.last}`;
    this.caption.replaceChildren(...this.describe(step).filter(Boolean));
    this.machine.show(state, step);
    this.lanes.show(at);
    this.source.mark(this.run.lanes, state.places, step);
    if (advances) this.machine.animate(step, this.lanes.box(at));
  }

  describe(step) {
    if (!step) return [this.run.start];
    const who = tinted(make("span.tag", this.run.lanes[step.lane]), step.lane);
    return [who, " ", make("code", step.action), " ", this.effect(step)];
  }

  effect(step) {
    if (step.passes) {
      const stores = step.passes.length > 1 ? `${step.passes.length} earlier stores` : `the store of step ${step.passes[0]}`;
      return make("span.why", `It passes ${stores}, which no other process can see yet.`);
    }
    if (this.at === this.last) return this.run.loop ? `${this.run.end} The run goes on at step ${this.run.loop}.` : this.run.end;
    if (step.buffers) return "The store waits in the buffer, where no other process can see it.";
    if (step.flushes) return `The store of step ${step.flushes} leaves the buffer and reaches memory.`;
    if (step.writes && !step.reads && this.run.buffered) return "The store reaches memory before anything else happens.";
    return "";
  }
}

