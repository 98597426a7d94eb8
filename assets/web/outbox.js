// Streamlit keeps only a component's latest value, so quick clicks would overwrite one another.
// An outbox numbers them and sends all that the server has not acknowledged yet.
class Outbox {
  static POSTED = "ordmetric.posted";

  constructor(send) {
    this.send = send;
    this.window = window;
    this.client = Math.random().toString(36).slice(2) + Date.now().toString(36);
    this.pending = [];
    this.sequence = 0;
    this.sendings = 0;
  }

  post(event) {
    this.pending.push({ ...event, sequence: ++this.sequence });
    this.flush();
    // connection.js counts what waits, also in the map's frame.
    const page = window.frameElement?.ownerDocument ?? document;
    page.dispatchEvent(new CustomEvent(Outbox.POSTED, { detail: this }));
  }

  flush(wait = 2000) {
    clearTimeout(this.timer);
    this.send({ client: this.client, events: this.pending, sending: ++this.sendings });
    if (!this.pending.length) return;
    this.timer = setTimeout(() => this.flush(Math.min(2 * wait, 8000)), wait);
  }

  acknowledge(receipts) {
    const last = receipts[this.client] ?? 0;
    this.pending = this.pending.filter((event) => event.sequence > last);
    if (!this.pending.length) clearTimeout(this.timer);
  }
}
