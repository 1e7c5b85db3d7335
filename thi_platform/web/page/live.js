"use strict";
// The workbench's source of data: the server. snapshot.js has the same functions, answered from the page itself.

const data = JSON.parse(document.getElementById("data").textContent);
const WATCH_MS = { grading: 700, idle: 30000 };

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The workbench does not answer. Check the connection, and try again.");
  });
  // A form that is being filled in is kept. Anywhere else, the page turns to the sign-in and comes back.
  if (response.status === 401 && !document.querySelector("dialog[open]")) location.reload();
  if (response.status === 401) throw new Error("Your sign-in has ended. Copy what you wrote, and reload the page.");
  if (!response.ok) throw Object.assign(new Error(await response.text()), { isAnswer: true });
  return response;
}

const read = async (path) => (await request(path)).json();
const rowsPath = (list, query, start, size) => `lists/${list.name}/rows?${query}&${new URLSearchParams({ start, size })}`;

let watching;
const source = {
  document: (name) => read(`documents/${name}`),
  page: (...asked) => read(rowsPath(...asked)),
  count: (list, query) => read(`lists/${list.name}/count?${query}`),
  choices: (list) => read(`lists/${list.name}/choices`),
  unit: async (id) => dossierOf(await read(`unit?${new URLSearchParams({ id })}`), id),
  workbook: (list, query) => (list ? `api/lists/${list.name}/workbook?${query}` : "api/workbook"),

  // A browser does not wait for a promise before it prints.
  everything(list, query) {
    const asked = new XMLHttpRequest();
    asked.open("GET", `api/${rowsPath(list, query, 0, PRINTED_ROWS + 1)}`, false);
    asked.send();
    return JSON.parse(asked.responseText);
  },

  // Draws the page again when new grades are published, unless someone is typing in it or has ticked rows.
  watch() {
    clearTimeout(watching);
    watching = setTimeout(async () => {
      const now = document.hidden ? summary : await source.document("summary").catch(() => summary);
      const isNews = ["run_id", "grading", "failure", "night_error", "undone"].some((name) => JSON.stringify(now[name]) !== JSON.stringify(summary[name]));
      if (isNews && !document.querySelector("main :is(input, select):focus, main .tick:checked")) show();
      else source.watch();
    }, WATCH_MS[summary.grading ? "grading" : "idle"]);
  },
};

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const change = (path, method, body, headers = {}) => request(path, { method, body, headers: { "X-CSRF-Token": data.live.csrf, ...headers } });

// The server does an action once for each key. While it answers 202 the action is waiting, perhaps for a night.
// `about` names the action in the notice that its owner gets if it then fails.
async function send(name, fields, { key = newKey(), about = name, onWait = () => {} } = {}) {
  for (;;) {
    const response = await change(`actions/${name}?${new URLSearchParams({ about })}`, "POST", JSON.stringify(fields), { "Idempotency-Key": key });
    if (response.status !== 202) return response.json();
    onWait();
  }
}
