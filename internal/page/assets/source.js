// Source shows the file with its findings, and the line on which each process last acted.
class Source {
  constructor(lines, findings, labels, onLine) {
    this.lines = lines.map((pieces, i) => {
      const code = pieces.map(p => p.class || p.marked ? make(`span.${p.class ?? ""}.${p.marked ? "marked" : ""}`, p.text) : p.text);
      const line = make("div.line", make("span.number", `${i + 1}`), make("span.text", make("code", code)), make("span.tags"));
      line.onclick = () => getSelection().isCollapsed && onLine(i + 1);
      return line;
    });
    this.element = withAttributes(make("section.source", make("div.listing", this.lines)), { "aria-label": "Source" });
    this.element.style.setProperty("--digits", `${lines.length}`.length);
    this.insertions = new Map();
    this.tags = [];
    for (const finding of findings) {
      if (finding.insertion) this.insert(finding);
      else this.line(finding.line)?.classList.add(finding.tone);
    }
    for (const { tone, line, text } of labels) {
      this.line(line)?.classList.add(tone);
      this.line(line)?.querySelector(".text").append(make(`span.remark.${tone}`, text));
    }
  }

  // An error at the very end of a file may lie one line past the last.
  line(number) {
    return this.lines[Math.min(number, this.lines.length) - 1];
  }

  text(number) {
    return this.line(number)?.querySelector("code").textContent ?? "";
  }

  insert(finding) {
    const { text, remark, before } = finding.insertion;
    const indent = this.text(finding.line).match(/^ */)[0];
    const line = make("div.line.inserted.good", make("span.number", "+"),
      make("span.text", make("code", indent, make("b", text)), make("span.remark", remark)));
    this.element.firstChild.insertBefore(line, this.lines[before ? finding.line - 1 : finding.line] ?? null);
    this.insertions.set(finding, line);
  }

  // select points out the proposed fence that the run on show does without.
  select(finding) {
    for (const [owner, line] of this.insertions) line.classList.toggle("absent", owner === finding);
  }

  offer(steps) {
    for (const line of this.element.querySelectorAll(".used")) line.classList.remove("used");
    for (const step of steps) this.line(step.line)?.classList.add("used");
  }

  show(number) {
    if (this.line(number)) reveal(this.element, this.line(number));
  }

  // mark takes the line of each lane, and the step to highlight if there is one.
  mark(names, places, step) {
    this.current?.classList.remove("current");
    for (const tag of this.tags) tag.remove();
    this.tags = places.flatMap((number, lane) => this.line(number)?.lastChild.appendChild(tinted(make("span.tag", names[lane]), lane)) ?? []);
    this.current = step && this.line(step.line);
    if (this.current) {
      tinted(this.current, step.lane).classList.add("current");
      this.show(step.line);
    }
  }
}

