// A search box for any page: <script src="https://SERVER/embed.js" defer></script>
// It may have data-label, and data-site or data-category to search a part of the collection.

(() => {
  const script = document.currentScript;
  const address = (path) => new URL(path, script.src).href;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const label = script.dataset.label ?? "Search this site";
  const narrowing = Object.entries(script.dataset).filter(([name]) => /^(site|category)$/.test(name));

  const input = make("input", { name: "q", type: "search", autocomplete: "off", maxLength: 1000 });
  input.placeholder = input.ariaLabel = label;
  const form = make("form", { action: address("search"), role: "search", acceptCharset: "UTF-8" });
  form.append(input, make("button", { textContent: "Search" }));
  form.append(...narrowing.map(([name, value]) => make("input", { type: "hidden", name, value })));

  const box = make("div", { className: "webmill-search" });
  const style = make("link", { rel: "stylesheet", href: address("static/embed.css") });
  box.attachShadow({ mode: "open" }).append(style, form);
  if (document.head.contains(script)) whenParsed(() => document.body.prepend(box));
  else script.after(box);

  // Without the server's permission, the form still leads to its search page.
  import(address("static/combobox.js")).then(showHits, () =>
    console.info(`For hits as you type: webmill serve --allow-origin ${location.origin}`),
  );

  function showHits({ combobox, fetchJson }) {
    combobox(input, async (typed, signal) => {
      const ask = (q) => fetchJson("api/search", [["q", q], ["k", 5], ["log", false], ...narrowing], signal);
      const isUnfinished = /[\p{L}\p{N}]{3}$/u.test(typed);
      const { hits } = await ask(isUnfinished ? `${typed}*` : typed);
      return hits.map(({ id, url, title, snippet }) => ({
        label: title || id,
        note: snippet,
        choose() {
          const details = address(`page?${new URLSearchParams({ id })}`);
          location.assign(/^https?:\/\//i.test(url) ? url : details);
        },
      }));
    });
  }

  function whenParsed(act) {
    if (document.body) act();
    else document.addEventListener("DOMContentLoaded", act);
  }
})();
