// Says that the server is gone, and which clicks wait for it. Streamlit's own dialog would block
// the map and advise people to check the internet, or to run a command that they never used.
class Connection {
  constructor() {
    this.app = document.querySelector("[data-test-connection-state]");
    this.outboxes = new Set();
    this.lost = false;
    this.dialogs = new MutationObserver(() => this.closeStockDialog());
    new MutationObserver(() => this.follow()).observe(this.app, {
      attributeFilter: ["data-test-connection-state"],
    });
    document.addEventListener(Outbox.POSTED, ({ detail }) => {
      this.outboxes.add(detail);
      this.draw();
    });
    window.addEventListener("beforeunload", (event) => {
      if (this.lost && this.waitingMarks()) event.preventDefault();
    });
  }

  follow() {
    const lost = this.app.dataset.testConnectionState !== "CONNECTED";
    if (lost === this.lost) return;
    this.lost = lost;
    this.draw();
    if (lost) return this.dialogs.observe(document.body, { childList: true, subtree: true });
    this.dialogs.disconnect();
    // A new server knows no control until the page has run, and would pass over the first click.
    this.rerun();
    this.outboxes.forEach((outbox) => outbox.flush());
  }

  closeStockDialog() {
    for (const dialog of document.querySelectorAll("[data-testid=stDialog]")) {
      if (!dialog.textContent.includes("Connection error")) continue;
      dialog.querySelector("[aria-label=Close]")?.click();
    }
  }

  // A list that a click took off the page never hears that the click was saved.
  acknowledge(receipts) {
    for (const outbox of this.outboxes) {
      if (outbox.window === window) outbox.acknowledge(receipts);
      if (outbox.window.closed || !outbox.pending.length) this.outboxes.delete(outbox);
    }
  }

  waitingMarks() {
    const clicks = [...this.outboxes].flatMap((outbox) => outbox.pending);
    return clicks.filter((click) => click.action === "mark").length;
  }

  draw() {
    this.banner.replaceChildren();
    if (!this.lost) return;
    const count = this.waitingMarks();
    const waiting = count === 1 ? "1 click is" : `${count} clicks are`;
    element("strong", "", this.banner, "The connection to Ordmetric is lost. ");
    this.banner.append(`Start it again at ${location.host}, and this page carries on by itself.`);
    const unsaved = ` ${waiting} not saved yet, and will be if you keep this tab open.`;
    element("div", "", this.banner, `All that was shown as saved is safe.${count ? unsaved : ""}`);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const connection = (window.ordmetricConnection ??= new Connection());
  connection.banner = parentElement.querySelector(".list");
  connection.banner.setAttribute("role", "status");
  connection.rerun = () => setStateValue("returns", Date.now());
  connection.acknowledge(data);
  connection.draw();
}
