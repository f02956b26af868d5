// Complete the query's last word as it is typed. The key / leads to the field.

import { combobox, fetchJson } from "./combobox.js";

const input = document.querySelector(".ask input");

combobox(input, async (q, signal) => {
  const completions = q.endsWith(" ") ? [] : await fetchJson("api/complete", { q, k: 8 }, signal);
  return completions.map(({ text, pages }) => ({
    label: text,
    note: `${pages.toLocaleString("en")} ${pages === 1 ? "page" : "pages"}`,
    choose() {
      input.value = text;
      input.form.requestSubmit();
    },
  }));
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});
