// Loading a file: drop it, see how it will be read, answer the questions, load it, and see which grades changed.

const SCOPES = { row: "Refused", value: "Set aside", unit: "Check" };
const NOT_A_RESULT = ["sheet", "source_row", "excluded", "series", "slot", "qualifiers"];
const FILE_OPTIONS = {
  date_order: ["Dates", [["dmy", "day, month, year"], ["mdy", "month, day, year"], ["ymd", "year, month, day"]]],
  decimal: ["Decimal mark", [[".", "point"], [",", "comma"]]],
  blank_gas: ["A blank gas beside others means", [["not detected", "not detected"]]],
};

// The file in hand. `answers` are lines of a profile, by table and key. `asked` keeps a question once it is answered.
let upload = null;
const lineKey = ({ table, key }) => JSON.stringify([table ?? null, key]);
const targetName = (name) => (data.measurements[name] ? listed(data.measurements[name].title, data.measurements[name].unit) : words(name));

async function step(busy, work) {
  const mine = Object.assign(upload, { busy, error: null });
  await show();
  await work(mine).catch((error) => { mine.error = error.message; });
  mine.busy = null;
  await show();
}

const asked = ({ id, laboratory, answers }) => ({ upload: id, laboratory, answers: [...answers.values()] });

async function preview(file) {
  file.preview = await send("preview", asked(file));
  for (const question of file.preview.report.questions) file.asked.set(question.text, question);
}

function receive(files) {
  if (!files.length) return;
  if (files.length > 1) toast("Files are taken one at a time. This is the first.");
  const [file] = files;
  upload = { name: file.name, laboratory: "", keepAs: "", answers: new Map(), asked: new Map() };
  if (pageOf(location.hash) !== "files") location.hash = "#files";
  step("Reading the file…", async (mine) => {
    if (file.size > data.live.uploadMb * 2 ** 20) throw new Error(`It is larger than the ${data.live.uploadMb} MB that the workbench takes. Split it, or put it in the inbox.`);
    mine.id = await (await change(`uploads?${new URLSearchParams({ name: file.name })}`, "PUT", file)).json();
    await preview(mine);
  });
}

// `line` takes the place of any of `others`. One with no value takes the answer back.
function answer(line, others = []) {
  for (const other of [line, ...others]) upload.answers.delete(lineKey(other));
  if (line.value) upload.answers.set(lineKey(line), line);
  step("Reading the file…", preview);
}

function answerText({ table, key, value }, question) {
  if (table === "columns") return key === question.column ? targetName(value) : `${key} is ${targetName(value)}`;
  return FILE_OPTIONS[key]?.[1].find(([option]) => option === value)?.[1] ?? value;
}

function questionField(question) {
  const { choices, typed } = question;
  const lines = [...choices, typed].filter(Boolean);
  const chosen = choices.findIndex((line) => upload.answers.get(lineKey(line))?.value === line.value);
  const text = question.text + (question.optional ? " (Optional)" : "");
  return [
    choices.length > 0 && choice(text, null, [[-1, "Choose…"], ...choices.map((line, place) => [place, answerText(line, question)])],
      { value: chosen, onchange: (event) => answer(choices[event.target.value] ?? { ...choices[0], value: "" }, lines) }),
    typed && input(choices.length ? "Or type it" : text, null, {
      placeholder: `Such as ${typed.value}`, value: chosen < 0 && upload.answers.get(lineKey(typed))?.value,
      onchange: (event) => answer({ ...typed, value: event.target.value.trim() }, lines),
    }),
    !lines.length && notice(text),
  ];
}

function columnsTable({ report, targets }) {
  const meaning = (how) => (how === "undecided" ? tag(how) : [how, data.measurements[how] && faint(` · ${targetName(how)}`)]);
  const rows = [...Object.entries(report.read_as).map(([header, how]) => [header, meaning(how)]), ...Object.entries(report.ignored).map(([header, why]) => [header, faint(`not read: ${why}`)])];
  const given = (table, key) => upload.answers.get(lineKey({ table, key }))?.value;
  const target = ([key]) => html("select", { "aria-label": `Read ${key} as`, onchange: (event) => answer({ table: "columns", key, value: event.target.value }) },
    ["", ...targets].map((name) => html("option", { value: name, selected: name === given("columns", key) }, name || "no change")));
  const unit = ([key]) => html("input", {
    "aria-label": `Unit of ${key}`, size: 8, value: given("units", key), onchange: (event) => answer({ table: "units", key, value: event.target.value.trim() }),
  });
  return rows.length > 0 && [html("h3", {}, "How each column will be read"),
    table([plain("Column", ([header]) => html("b", {}, header), "unit"), plain("Read as", ([, how]) => how), plain("Change to", target), plain("Its unit", unit)], rows)];
}

function firstRows(first) {
  const names = Object.keys(first[0] ?? {}).filter((name) => !NOT_A_RESULT.includes(name) && first.some((row) => row[name] != null));
  const cell = (value) => (typeof value === "number" ? figures(value, 6) : String(value ?? ""));
  return first.length > 0 && [html("h3", {}, "Its first rows, as they will be kept"),
    table(names.map((name) => plain(targetName(name), (row) => cell(row[name]), "date")), first, { kind: "samples" })];
}

function accountOf(report) {
  const fates = report.status === "previewed" ? { usable: report.accepted + report.merged } : { accepted: report.accepted, merged: report.merged };
  const counts = Object.entries({ ...fates, skipped: report.skipped, refused: report.refused }).map(([fate, count]) => `${grouped(count)} ${fate}`);
  const place = (issue) => listed(issue.source_row && `row ${issue.source_row}`, issue.unit_id, issue.source_column, issue.raw_text);
  return [
    html("p", { class: "verdict" }, `${counted(report.rows, "row")}: ${counts.join(", ")}. `, report.values_set_aside > 0 && `${counted(report.values_set_aside, "value")} set aside.`),
    Object.entries(report.why_skipped).map(([why, count]) => html("p", {}, tag("Skipped"), `${why} (${grouped(count)})`)),
    Object.entries(report.causes).map(([cause, count]) => {
      const examples = report.first_issues.filter((issue) => issue.cause === cause);
      return html("p", {}, tag(SCOPES[examples[0]?.scope] ?? "Check", "medium"), `${cause} (${grouped(count)})`, small(examples.map(place).join("; ")));
    }),
    report.lifted.map((sentence) => notice(sentence)),
  ];
}

function previewPanel() {
  const { report, failed, first, laboratories } = upload.preview;
  const setLaboratory = (event) => {
    Object.assign(upload, { laboratory: event.target.value, keepAs: "", answers: new Map(), asked: new Map() });
    step("Reading the file…", preview);
  };
  const load = () => step("Loading…", async (mine) => { mine.loaded = await send("load", { ...asked(mine), keep_as: mine.keepAs }, { about: `Load ${mine.name}` }); });
  const option = ([key, [label, options]]) => choice(label, null, [["", "as the file shows"], ...options],
    { value: upload.answers.get(lineKey({ key }))?.value, onchange: (event) => answer({ key, value: event.target.value }) });
  return [
    laboratories.length > 0 && choice("Laboratory", null, [["", "None, or a new one"], ...laboratories.map((name) => [name, name])],
      { value: upload.laboratory, onchange: setLaboratory, hint: "Its profile has the answers that were kept before." }),
    upload.asked.size > 0 && [html("h3", {}, "Questions about this file"), [...upload.asked.values()].map(questionField)],
    upload.answers.size > 0 && input("Keep these answers as the profile of", null,
      { value: upload.keepAs, placeholder: upload.laboratory || "The laboratory's name", oninput: (event) => { upload.keepAs = event.target.value; } }, "Leave it empty to use them for this file alone."),
    !report.error ? accountOf(report) : !report.questions.length && html("p", { class: "notice danger" }, report.error),
    columnsTable(upload.preview),
    firstRows(first),
    html("div", { class: "cards" }, Object.entries(FILE_OPTIONS).map(option)),
    buttons(button("Load and grade", load, { class: "primary", disabled: failed }), button("Cancel", () => { upload = null; show(); }),
      failed && report.questions.length > 0 && faint("Answer the questions first.")),
  ];
}

async function gradesChanged() {
  if (summary.grading) return notice(html("b", {}, "Pending. "), "Its units are being graded. What changed will show here.");
  if (summary.failure) return null;
  const rows = await read(`changed?after=${upload.loaded.run_before}`);
  if (!rows.length) return html("p", {}, "No grade changed.");
  return [
    html("h3", {}, `Grades that changed: ${grouped(rows[0].total)}${rows[0].total > rows.length ? `, of which the worst ${rows.length}` : ""}`),
    table([plain("Unit", (row) => unitLink(row.unit_id), "unit"), plain("Grade", gradeChange, "graded"), plain("Cause", (row) => row.cause), plain("Why", (row) => clamped(row.reason), "prose")], rows),
  ];
}

function loadedPanel() {
  const { report } = upload.loaded;
  if (report.error) return html("p", { class: "notice danger" }, report.error);
  const again = { duplicate: `Nothing new: the same content is file ${report.file_id}.`, withdrawn: `Not loaded: the same content is file ${report.file_id}, which was withdrawn.` };
  return [again[report.status] ? html("p", {}, again[report.status]) : accountOf(report), later(gradesChanged())];
}

function uploadCard() {
  const drop = html("label", { class: "card drop" }, html("b", {}, "Drop a laboratory's file or an equipment list here"),
    small("You will see how it is read before anything is loaded."), html("input", { type: "file", onchange: (event) => receive(event.target.files) }));
  if (!upload) return drop;
  return [
    (upload.loaded || !upload.preview) && !upload.busy && drop,
    card([upload.name, upload.busy && faint(upload.busy)],
      upload.error && html("p", { class: "notice danger" }, upload.error),
      html("fieldset", { disabled: Boolean(upload.busy) }, upload.loaded ? loadedPanel() : upload.preview && previewPanel())),
  ];
}

LOOKS.files = {
  about: "Every file that was loaded, refused or withdrawn.", empty: "No file matches.",
  above: () => mayAct && uploadCard(),
  cells: { name: (file) => [file.name, small(listed(file.loaded_by && `loaded by ${file.loaded_by}`, file.withdrawn_by && `withdrawn by ${file.withdrawn_by}`))] },
  controls: (file) => (file.status === "loaded" || (file.status === "refused" && file.refused > 0)) && button("Withdraw", () => openForm({
    title: `Withdraw ${file.name}`, about: "Its results stop counting, and its units are graded again. It stays on record.",
    submit: "Withdraw", action: "withdraw", fieldsOf: () => ({ file_id: file.file_id }),
  })),
};

if (mayAct) {
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") receive(event.dataTransfer.files);
    });
  }
}
