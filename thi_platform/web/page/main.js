// The menu, the address, and where the reader was on each page.

const MENU = {
  "": ["today", "alerts", "work"],
  Fleet: ["units", "components", "changes", "decisions"],
  Planning: ["manager", "plan"],
  Data: ["files", "gaps", "issues", "to_grade"],
  Admin: ["accounts"],
};

// By address: how far the reader had scrolled, and what had the focus.
const places = new Map();
// By page: its address when it was last open, with its filters.
const lastAddress = {};
let [current, lastList, newestShow] = [null, "#units", null];

const pageOf = (hash) => [hash.match(/^#?(\w*)/)[1]].map((name) => (Object.hasOwn(PAGES, name) ? name : "today"))[0];
const queryOf = (hash) => new URLSearchParams(hash.replace(/^[^?]*\??/, ""));

// An element is known again, once its page has been drawn anew, by what it says and how many like it come before.
const focusable = () => [...byId("page").querySelectorAll("a, button, input, select")];
const likeness = (element) => element.getAttribute("href") ?? element.ariaLabel ?? element.textContent;
const alike = (key) => focusable().filter((element) => likeness(element) === key);
function focusNow() {
  const active = document.activeElement;
  return focusable().includes(active) ? [likeness(active), alike(likeness(active)).indexOf(active)] : null;
}
function refocus(focus) {
  const element = focus && (alike(focus[0])[focus[1]] ?? alike(focus[0]).at(-1));
  element?.focus({ preventScroll: true });
  return element;
}
function keepingFocus(change) {
  const focus = focusNow();
  change();
  refocus(focus);
}

function label() {
  const name = pageOf(current);
  const title = listed(PAGES[name].title, PAGES[name].detail?.(queryOf(current)));
  document.title = listed(title, "Transformer fleet health");
  const running = listed(title, summary.as_of && `as of ${summary.as_of}`);
  document.documentElement.style.setProperty("--running", `"${CSS.escape(running)}"`);
  lastAddress[name] = current;
  if (name !== "unit") lastList = current || "#today";
  put(byId("menu"), Object.entries(MENU).map(([group, names]) => {
    const links = names.filter((each) => PAGES[each]).map((each) =>
      html("a", { href: lastAddress[each] || `#${each}`, "aria-current": each === name && "page" }, PAGES[each].title));
    if (group === "Admin" && data.live?.dagsterPort) links.push(html("a", { href: `//${location.hostname}:${data.live.dagsterPort}/` }, "Dagster"));
    return links.length > 0 && [group && html("h2", {}, group), links];
  }));
  byId("menu").scrollLeft = (byId("menu").querySelector("[aria-current]")?.offsetLeft ?? 0) - 100;
}

// For a page that changes its own query, and need not be drawn again.
function moveTo(hash) {
  history.replaceState(null, "", hash);
  current = location.hash;
  label();
}

function showFleet() {
  const { units, as_of: asOf, run_id: run, limits_version: limits } = summary;
  const shown = data.snapshot?.shown ?? units;
  const failure = summary.failure ?? summary.night_error;
  const age = (Date.parse(summary.today) - Date.parse(asOf)) / DAY;
  put(byId("state"), summary.grading && tag("New grades pending", "pending"),
    units > 0 && [" As of ", html("b", {}, asOf), ` · ${counted(units, "unit")}, ${grouped(inService())} in service`]);
  put(byId("notices"),
    !units && notice("Nothing has been graded yet. ", data.live ? link("Load a laboratory file", "files") : "thi run FILE loads a laboratory file and grades its units", "."),
    shown < units && notice(`The totals cover the whole fleet. The lists hold only the worst ${grouped(shown)} of its ${grouped(units)} units: the workbench has the rest.`),
    age > 1 && notice(`These grades are ${counted(age, "day")} old: no night has graded the fleet since ${asOf}.`),
    summary.limits_changed && notice("The limits have changed since these grades were computed. The charts draw the new ones."),
    summary.undone?.map((action) => undoneNotice(action)),
    failure && failure !== summary.limits_error && html("p", { class: "notice danger" }, `The grades could not be brought up to date: ${failure}`),
    summary.limits_error && html("p", { class: "notice danger" }, summary.limits_error, " Until they are mended nothing is graded, and the charts draw the default limits."));
  put(byId("footer"), listed(units && `Run ${run}`, units && `limits ${limits}`, "Measured values set a floor under each grade. Imputed values can only make it worse."));
}

// Draws the page of the address. After an action it is drawn again, in place.
async function show() {
  if (current != null) places.set(current, { top: scrollY, focus: focusNow() });
  const [hash, mine] = [location.hash, (newestShow = {})];
  let content;
  try {
    summary = await source.document("summary");
    content = await PAGES[pageOf(hash)].render(queryOf(hash));
  } catch (error) {
    content = html("p", { class: "notice danger" }, error.message);
  }
  const place = places.get(hash);
  // The page must be at its full height before it can be scrolled to where it was.
  if (place?.top) await Promise.race([Promise.all(awaited), new Promise((resolve) => setTimeout(resolve, 500))]);
  if (mine !== newestShow) return;
  const [isFirst, isSame] = [current == null, current === hash];
  const focus = isSame ? focusNow() : place?.focus;
  current = hash;
  put(byId("page"), content);
  if (!summary) return;
  showFleet();
  label();
  if (!isSame) scrollTo(0, place?.top ?? 0);
  if (!refocus(focus) && !isFirst && !isSame) byId("page").querySelector("h1")?.focus({ preventScroll: true });
  source.watch?.();
}

byId("find").onsubmit = (event) => {
  event.preventDefault();
  location.hash = address("units", { q: event.target[0].value });
  event.target.reset();
};

let afterPrint;
addEventListener("beforeprint", () => { afterPrint ??= byId("list")?.printWhole(); });
addEventListener("afterprint", () => { afterPrint?.(); afterPrint = null; });
history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();
