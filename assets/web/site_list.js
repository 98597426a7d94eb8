// Not scrollIntoView, which would move the panel and the page too.
function showSelected(list) {
  const line = list.querySelector(".selected");
  if (!line) return;
  const least = line.offsetTop + line.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, least), line.offsetTop);
}

// A list of sites. A name selects its site, and the three shapes set or clear its mark.
export default function ({ data, parentElement, setStateValue }) {
  const list = parentElement.querySelector(".list");
  if (!list.outbox) new ResizeObserver(() => showSelected(list)).observe(list);
  const outbox = (list.outbox ??= new Outbox());
  outbox.send = (mail) => setStateValue("mail", mail);
  outbox.acknowledge(data.receipts);
  const post = (event, row) => outbox.post({ ...event, rows: [row], table: data.table });

  for (const [verdict, colour] of Object.entries(data.markColours)) {
    list.style.setProperty(`--${verdict}`, colour);
  }
  // Rebuilding an unchanged list would swallow a click that is under way.
  const content = JSON.stringify([data.table, data.sites, data.kinds]);
  if (content === list.content) return;
  list.content = content;
  list.replaceChildren();
  for (const site of data.sites) {
    const line = element("div", site.selected ? "site selected" : "site", list);
    line.setAttribute("role", "listitem");
    const name = button("name", line, undefined, site.name, () =>
      post({ action: "select", fly: true }, site.row),
    );
    element("i", "dot", name).style.background = site.colour;
    if (site.rank) element("span", "rank", name, site.rank);
    element("span", "label", name, site.name);
    const canChangeKind = site.verdict === "good" && data.kinds.length > 0;
    const tag = site.tag || (site.like ? `like ${site.like}` : site.kind);
    if (tag && !canChangeKind) element("span", "kind", name, tag).title = tag;
    if (site.note) element("span", "detail", name, "✎").title = site.note;
    if (site.flag) element("span", "flag", name, "⚠").title = site.flag;
    element("span", "detail", name, site.detail).title = site.meaning;
    if (canChangeKind) {
      const choice = element("select", "kind", line);
      choice.setAttribute("aria-label", `Kind of ${site.name}`);
      for (const kind of ["", ...data.kinds]) {
        choice.add(new Option(kind || "no kind", kind, false, kind === site.kind));
      }
      choice.onchange = () => {
        list.content = null;
        post({ action: "mark", verdict: "good", kind: choice.value }, site.row);
      };
    }
    for (const [verdict, { label, glyph }] of Object.entries(VERDICTS)) {
      const isSet = site.verdict === verdict;
      const title = isSet ? `Remove the ${label.toLowerCase()} mark` : `Mark ${label.toLowerCase()}`;
      const node = button(`mark ${verdict}`, line, glyph, title, () => {
        node.classList.add("saving");
        list.content = null;
        post({ action: "mark", verdict: isSet ? null : verdict }, site.row);
      });
      node.setAttribute("aria-label", `${title}: ${site.name}`);
      node.setAttribute("aria-pressed", isSet);
    }
  }
  showSelected(list);
}
