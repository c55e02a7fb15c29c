// make builds an element from "tag.class.class". A string among the children becomes a text node,
// which is the only way in which the user's text enters the page.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function shape(tag, attributes) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

function button(selector, onclick, ...children) {
  return Object.assign(make("button" + selector, ...children), { onclick });
}

// titled lets the pointer reveal text that the layout may crop.
function titled(element) {
  return withAttributes(element, { title: element.textContent });
}

// tinted gives an element the colour of a lane. Red and green are kept for verdicts.
function tinted(element, lane) {
  const hues = [255, 65, 310, 195, 105, 345, 225, 285];
  element.style.setProperty("--hue", hues[lane % hues.length]);
  return element;
}

// reveal scrolls only the given pane, and only if the element is near its edge or beyond. Something
// may cover the top of the pane.
function reveal(pane, element, covered = 0) {
  const { top, bottom } = element.getBoundingClientRect();
  const start = pane.getBoundingClientRect().top + covered, room = pane.clientHeight - covered;
  const margin = Math.max(0, room - (bottom - top)) / 4;
  pane.scrollTop += Math.min(top - start - margin, Math.max(0, bottom - start - room + margin));
}

