// A column's levels, lowest first. Drag one, or use its arrows, to move it.
export default function ({ data, parentElement, setStateValue }) {
  const list = parentElement.querySelector(".list");
  const levels = [...data.levels];
  let dragged;
  const move = (from, to) => {
    levels.splice(to, 0, ...levels.splice(from, 1));
    draw();
    setStateValue("order", levels);
  };
  const draw = () => {
    list.replaceChildren();
    levels.forEach((level, place) => {
      const line = element("div", "level", list);
      line.draggable = true;
      line.ondragstart = () => (dragged = place);
      line.ondragover = (event) => event.preventDefault();
      line.ondrop = () => move(dragged, place);
      element("span", "place", line, place + 1);
      element("span", "label", line, level);
      button("", line, "↑", `Move ${level} up`, () => move(place, place - 1)).disabled = place === 0;
      button("", line, "↓", `Move ${level} down`, () => move(place, place + 1)).disabled =
        place === levels.length - 1;
    });
  };
  draw();
}
