// A list of choices under a text field, for the keyboard, the mouse and screen readers.

const PAUSE_MS = 60;

// `find(text, signal)` resolves to choices: {label, note, choose()}. Both texts stay text.
export function combobox(input, find) {
  const list = element("ul", { id: "choices", role: "listbox", "aria-label": "Suggestions" });
  let choices = [];
  let active = -1;
  let timer;
  let request;

  function show(found) {
    choices = found;
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
    activate(-1);
  }

  function close() {
    clearTimeout(timer);
    request?.abort();
    show([]);
  }

  function option(choice, number) {
    const item = element("li", { id: `choice-${number}`, role: "option" });
    item.append(element("span", {}, choice.label), element("small", {}, choice.note));
    item.addEventListener("click", choice.choose);
    return item;
  }

  function activate(number) {
    active = number;
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", n === number));
    input.setAttribute("aria-activedescendant", list.children[number]?.id ?? "");
  }

  async function update() {
    request?.abort();
    const { signal } = (request = new AbortController());
    // The form works without suggestions, so a failure only means that there are none.
    const found = input.value.trim() ? await find(input.value, signal).catch(() => []) : [];
    if (!signal.aborted) show(found);
  }

  input.addEventListener("input", () => {
    activate(-1);
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });

  input.addEventListener("keydown", (event) => {
    if (event.isComposing || list.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = choices.length + 1; // the field itself is one
    if (step) activate(((active + 1 + step + stops) % stops) - 1);
    else if (event.key === "Enter" && active >= 0) choices[active].choose();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });

  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  close();
}

export async function fetchJson(path, parameters, signal) {
  const address = new URL(`../${path}?${new URLSearchParams(parameters)}`, import.meta.url);
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function element(tag, attributes, text = "") {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}
