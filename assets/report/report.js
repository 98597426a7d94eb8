const { figures, font, scale } = JSON.parse(document.getElementById("drawing").textContent);
const waiting = Object.keys(figures);
const drawn = [];

function drawNext() {
  const key = waiting.shift();
  const node = document.getElementById(`figure-${key}`);
  // Plotly writes into what it is given, and the image needs the figure as it came.
  const { data, layout, slide } = structuredClone(figures[key]);
  for (const axis of ["xaxis", "yaxis"]) {
    const title = layout[axis]?.title;
    if (title) title.font = { size: font.size, ...title.font };
  }
  const config = { displayModeBar: false, staticPlot: !slide, showTips: false };
  drawn.push(Plotly.newPlot(node, data, { ...layout, font, width: node.clientWidth }, config));
}

// One at a time, so that a long report can be read while the rest is drawn.
async function drawAll() {
  while (waiting.length) {
    drawNext();
    if (!document.hidden) await new Promise((resolve) => setTimeout(resolve));
  }
  await Promise.all(drawn);
  document.body.dataset.drawn = "true";
}

const finished = drawAll();

addEventListener("beforeprint", () => {
  while (waiting.length) drawNext();
});
document.getElementById("print").addEventListener("click", () => finished.then(() => print()));

for (const button of document.querySelectorAll("[data-saves]")) {
  button.addEventListener("click", async () => {
    const { data, slide } = structuredClone(figures[button.dataset.saves]);
    const options = { format: "png", width: slide.width, height: slide.height, scale };
    const link = document.createElement("a");
    link.href = await Plotly.toImage({ data, layout: slide }, options);
    link.download = `${button.dataset.saves}.png`;
    link.click();
  });
}
