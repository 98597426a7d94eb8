// Users' text only ever enters a page through this function, as text.
function element(tag, className, parent, text) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text !== undefined) node.textContent = text;
  parent?.appendChild(node);
  return node;
}

function button(className, parent, text, title, onClick) {
  const node = element("button", className, parent, text);
  node.type = "button";
  node.title = title;
  node.addEventListener("click", onClick);
  return node;
}

const VERDICTS = {
  good: { label: "Good", glyph: "▲" },
  neutral: { label: "Middling", glyph: "◆" },
  bad: { label: "Bad", glyph: "▼" },
};
