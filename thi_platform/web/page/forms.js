// Buttons and forms that change something.

const TOAST_MS = 7000;
const WAITING = "Pending: this is still at work, or waiting for a run to publish. It will finish by itself.";

function toast(text, kind) {
  const note = byId("toasts").appendChild(html("p", { class: kind }, text));
  setTimeout(() => note.remove(), TOAST_MS * (kind ? 2 : 1));
}

// The control is dead until the answer comes, so a double click is one action.
async function act(name, fields, control, about = control.textContent) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    toast((await send(name, fields, { about, onWait: () => { control.textContent = "Pending…"; } })).message);
  } catch (error) {
    toast(error.message, "danger");
  }
  await show();
}

const undoneNotice = ({ key, about, note, cause }) => html("p", { class: "notice danger" }, html("b", {}, `${about}: `), cause, " ",
  mayAct && button("Dismiss", (event) => act("dismiss", { key }, event.target)), small(note && `You wrote: ${note}`));

const labelled = (label, control, hint) => html("label", { class: "field" }, html("span", {}, label), fill(control, { "aria-label": label }, []), small(hint));
const input = (label, name, more = {}, hint = null) => labelled(label, html("input", { name, ...more }), hint);
const textArea = (label, name, more = {}, text = "") => labelled(label, html("textarea", { name, rows: 3, ...more }, text));
// Options are [value, text].
const choice = (label, name, options, { value, hint, ...more } = {}) => labelled(label,
  html("select", { name, ...more }, options.map(([each, text]) => html("option", { value: each, selected: each === value }, text))), hint);

function openDialog(title, ...content) {
  const dialog = html("dialog", { "aria-label": title, onclose: () => dialog.remove() }, html("h2", {}, title), content);
  document.body.appendChild(dialog).showModal();
  return dialog;
}

// `fieldsOf` turns what was typed into the action's fields. After an error the form stays, with all that is in it.
function openForm({ title, about, controls: fields, submit, action, fieldsOf, then }) {
  const [status, go] = [html("p", { role: "alert" }), html("button", { class: "primary" }, submit)];
  const form = html("form", {}, about && html("p", { class: "faint" }, about), fields, status, buttons(button("Close", () => dialog.close()), go));
  const dialog = openDialog(title, form);
  const say = (text, kind) => Object.assign(status, { textContent: text, className: kind });
  let key = newKey();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (go.disabled) return;
    go.disabled = true;
    try {
      const answer = await send(action, fieldsOf(Object.fromEntries(new FormData(form))), { key, about: title, onWait: () => say(WAITING, "notice") });
      dialog.close();
      toast(answer.message);
      await show();
      then?.(answer);
    } catch (error) {
      // If no answer came, the action may have been done, and the same key will not do it twice.
      if (error.isAnswer && dialog.open) send("dismiss", { key }).catch(() => {});
      if (error.isAnswer) key = newKey();
      if (dialog.open) say(error.message, "danger");
      else show().then(() => toast(error.message, "danger"));
      go.disabled = false;
    }
  };
}
