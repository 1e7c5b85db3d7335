let lastList = "#units";

function show() {
  const [, name, rest] = location.hash.match(/^#?(\w*)\??(.*)/);
  const query = new URLSearchParams(rest);
  const part = (id) => document.getElementById(id);
  const put = (id, ...children) => {
    part(id).replaceChildren();
    fill(part(id), {}, children);
  };
  part("fleet").hidden = name === "unit";
  part("unit").hidden = name !== "unit";
  if (name === "unit") {
    const unit = units.get(query.get("id"));
    put("unit", html("a", { class: "back", href: lastList }, "← Back to the fleet"),
      unit ? unitView(unit) : html("p", { class: "notice" }, "This report has no such unit."));
    scrollTo(0, 0);
    return;
  }
  const current = Object.hasOwn(LISTS, name) ? name : "units";
  lastList = `#${current}?${query}`;
  part("coverage").hidden = current !== "gaps";
  put("tabs", Object.entries(LISTS).map(([key, list]) =>
    html("a", { href: `#${key}`, "aria-current": key === current ? "page" : null }, list.title, faint(` ${grouped(list.rows.length)}`))));
  put("list", listView(current, query));
}

addEventListener("hashchange", show);
show();
