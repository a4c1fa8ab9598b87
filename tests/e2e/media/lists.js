// The comment lists of the mocks. These functions run in the page, and heed only trusted clicks.

/**
 * Draws only the rows near the view, in elements that it reuses, and only in animation frames. It
 * loads a page when the end comes near, and a thread's next page when that thread's button is clicked.
 * `site.requests[thread][n]` is the address of a page, where the thread "" is the top level.
 */
export function virtualList({ requests, replies, size, inline, pane, row, button, endButton }) {
  const HEIGHT = 24;
  const list = document.querySelector("#list");
  const scroller = pane ? document.querySelector(pane) : document.scrollingElement;
  const loaded = {};
  const busy = new Set();
  let rows = [];

  const layOut = () => {
    const roots = replies.slice(0, (loaded[""] ?? 0) * size);
    rows = roots.flatMap((count, root) => {
      const shown = Math.min(count, inline + (loaded[root] ?? 0) * size);
      const more = (loaded[root] ?? 0) < (requests[root]?.length ?? 0) ? [{ thread: root, html: button }] : [];
      return [...Array(shown + 1).fill({ html: row }), ...more];
    });
    if (endButton && loaded[""] === requests[""].length - 1) rows.push({ thread: "", html: endButton });
    list.style.height = `${rows.length * HEIGHT}px`;
  };
  const load = async (thread) => {
    const address = requests[thread][loaded[thread] ?? 0];
    if (!address || busy.has(thread)) return;
    busy.add(thread);
    const response = await fetch(address);
    await response.text();
    if (!response.ok) return;
    loaded[thread] = (loaded[thread] ?? 0) + 1;
    busy.delete(thread);
    layOut();
  };

  list.style.position = "relative";
  const slots = Array.from({ length: Math.ceil(innerHeight / HEIGHT) + 4 }, () => {
    const slot = list.appendChild(document.createElement("div"));
    slot.dataset.testid = "cellInnerDiv";
    slot.onclick = (event) => event.isTrusted && slot.thread !== undefined && load(slot.thread);
    return slot;
  });
  const draw = () => {
    const first = Math.max(0, Math.floor(scroller.scrollTop / HEIGHT) - 2);
    for (let index = first; index < first + slots.length; index++) {
      const [slot, { thread, html = "" } = {}] = [slots[index % slots.length], rows[index]];
      slot.style = html ? `position: absolute; top: ${index * HEIGHT}px; height: ${HEIGHT}px` : "display: none";
      slot.thread = thread;
      if (slot.html !== html) slot.innerHTML = slot.html = html;
    }
    if (first + slots.length >= rows.length && rows.at(-1)?.thread !== "") load("");
    requestAnimationFrame(draw);
  };
  requestAnimationFrame(draw);
}

/** Bilibili's list: nested shadow trees far down the page, where a thread shows one page at a time. */
export function shadowList({ requests, replies, size }) {
  const element = (parent, tag, html = "") => {
    const made = parent.appendChild(document.createElement(tag));
    made.style.display = "block";
    made.attachShadow({ mode: "open" }).innerHTML = html;
    return made;
  };
  const showPager = (holder, root, next) => {
    holder.replaceChildren();
    holder.id = next ? "pagination-body" : "view-more";
    const button = (label) => {
      const made = element(
        holder,
        "bili-text-button",
        "<style>:host { width: 6em }</style><button><slot></slot></button>",
      );
      made.textContent = label;
      return made;
    };
    if (next > 1) button("上一页");
    if (!requests[root][next]) return;
    button(next ? "下一页" : "点击查看").onclick = async (event) => {
      if (event.isTrusted)
        await (await fetch(requests[root][next])).text().then(() => showPager(holder, root, next + 1));
    };
  };
  document.body.insertAdjacentHTML("beforeend", '<div style="height: 2000px">Player</div>');
  const feed = element(document.body, "bili-comments").shadowRoot;
  const end = document.body.appendChild(document.createElement("p"));
  end.textContent = "End";
  let pages = 0;
  const observer = new IntersectionObserver(async ([{ isIntersecting }]) => {
    if (!isIntersecting || !requests[""][pages]) return;
    observer.disconnect();
    await (await fetch(requests[""][pages])).text();
    for (let root = pages * size; root < Math.min(replies.length, (pages + 1) * size); root++) {
      const thread = element(feed, "bili-comment-thread-renderer", '<p style="height: 80px">Comment</p>').shadowRoot;
      if (requests[root])
        showPager(element(thread, "bili-comment-replies-renderer", "<div></div>").shadowRoot.firstChild, root, 0);
    }
    pages++;
    observer.observe(end);
  });
  observer.observe(end);
}

/** Reddit's element that replaces itself with the HTML that it posts for, when seen or when clicked. */
export function partials() {
  class Partial extends HTMLElement {
    connectedCallback() {
      const load = async () => {
        const body = new URLSearchParams({ cursor: this.querySelector("input").value, csrf_token: "token" });
        this.replaceChildren("Loading");
        this.outerHTML = await (await fetch(this.getAttribute("src"), { method: "POST", body })).text();
      };
      if (this.getAttribute("loading") === "action") return void (this.onclick = (event) => event.isTrusted && load());
      const observer = new IntersectionObserver(
        ([{ isIntersecting }]) => isIntersecting && (observer.disconnect(), load()),
      );
      observer.observe(this);
    }
  }
  customElements.define("faceplate-partial", Partial);
}
