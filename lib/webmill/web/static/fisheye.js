// Magnify the keyword graph around the pointer or the focused keyword, as Sarkar and Brown's
// graphical fisheye does: near places spread out, far ones crowd, and the frame stays put.

const DISTORTION = 1.5;
const LARGEST = 1.45;
const SMALLEST = 0.75;
const REACH = 220; // from this distance on, a label is at its smallest

const svg = document.querySelector(".fisheye");
const { width, height } = svg.viewBox.baseVal;
const nodes = [...svg.querySelectorAll("[data-x]")].map((element) => ({
  element,
  x: Number(element.dataset.x),
  y: Number(element.dataset.y),
  margin: Number(element.dataset.width) / 2 + 8,
}));

// A node under the focus does not move, so it never slips away from a click.
function spread(at, focus, low, high) {
  const room = Math.max(at < focus ? focus - low : high - focus, Math.abs(at - focus), 1);
  const share = Math.abs(at - focus) / room;
  return focus + Math.sign(at - focus) * room * ((DISTORTION + 1) * share) / (DISTORTION * share + 1);
}

function draw(focus) {
  const places = nodes.map(({ element, x, y, margin }) => {
    const nearness = focus && Math.max(1 - Math.hypot(x - focus.x, y - focus.y) / REACH, 0);
    const scale = focus ? SMALLEST + (LARGEST - SMALLEST) * nearness : 1;
    const place = focus
      ? [spread(x, focus.x, margin, width - margin), spread(y, focus.y, 14, height - 14)]
      : [x, y];
    element.setAttribute("transform", `translate(${place.join(" ")}) scale(${scale})`);
    return place;
  });
  for (const line of svg.querySelectorAll("line")) {
    line.dataset.ends.split(" ").forEach((node, end) => {
      line.setAttribute(`x${end + 1}`, places[node][0]);
      line.setAttribute(`y${end + 1}`, places[node][1]);
    });
  }
}

svg.addEventListener("pointermove", (event) => {
  if (event.pointerType === "touch" || event.buttons) return;
  draw(new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse()));
});
svg.addEventListener("pointerleave", () => draw());

for (const node of nodes) {
  node.element.addEventListener("focus", () => node.element.matches(":focus-visible") && draw(node));
  node.element.addEventListener("blur", () => svg.matches(":hover") || draw());
}
