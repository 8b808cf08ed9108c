// An explorer lists many rows, to filter, sort and search. A row is known by its position.
// The fragment holds all state. Besides the form's fields, it may have:
//   page: the page of the list, from 1;
//   at: a row's name, at which the list opens;
//   open: `this` or `next`, to go on to that row's page, or to that of the view's next row.
// Each study's script follows this one, and calls `explore` with:
//   size, noun: how many rows there are, and what one is called;
//   positionOf(name): the position of the row with this name, or -1;
//   keeper(): a function that tells whether `view` keeps a position;
//   heads(), cellsOf(position): the first cells of the head and of a row;
//   pageOf(position): the address of a row's own page, if it has one.
const ROWS = 50;
const data = JSON.parse(document.getElementById("data").textContent);
const fields = document.forms[0].elements;
const byId = (id) => document.getElementById(id);
const table = byId("cases");
const noticeBox = byId("notice");
let list, view, shown, page;

const fragment = (more) => `#${new URLSearchParams(Object.entries({ ...view, ...more }).filter(([, value]) => value))}`;
const counted = (amount) => amount.toLocaleString("en");
const classOf = (column) => (column === view.sort ? "value sorted" : "value");

// Returns a function that tells whether the text at a place has all the words of the search.
function searcher(texts) {
  let lowered;
  return () => {
    const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) lowered ??= texts().map((text) => text.toLowerCase());
    return (at) => words.every((word) => lowered[at].includes(word));
  };
}

// The chosen rule's column, spread over all rows. A row that lacks the rule has the rank -1.
function ruleColumn() {
  const { gaps = [], ranks: own, firsts, texts } = data.rules[view.rule] ?? {};
  const ranks = new Int32Array(list.size).fill(-1);
  let position = 0;
  gaps.forEach((gap, at) => (ranks[(position += gap)] = own[at]));
  return { ranks, firsts, texts, label: "The chosen rule or smell" };
}

// The view's rows in its order. Their positions break every tie.
function rowsShown(columns) {
  const { size } = list;
  const keeps = list.keeper();
  const kind = data.kinds[view.cases];
  const ranks = columns[view.sort]?.ranks;
  // A key is a row's place by value and then its position, in one number: those sort fastest.
  const keys = new Float64Array(size);
  let length = 0;
  for (let position = 0; position < size; position++) {
    if (!keeps(position) || kind?.[position] === "0" || columns.rule?.ranks[position] < 0) continue;
    const rank = ranks?.[position];
    keys[length++] = (!rank ? size + 1 : view.order ? rank : size - rank) * size + position;
  }
  return keys.subarray(0, length).sort().map((key) => key % size);
}

// Texts are appended as text, so nothing in them is markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function rowOf(position, columns) {
  const values = Object.entries(columns).map(([name, { ranks, firsts, texts }]) =>
    element("td", { className: classOf(name) }, texts[firsts.findLastIndex((first) => first <= ranks[position])] ?? "–"),
  );
  return element("tr", {}, ...list.cellsOf(position), ...values);
}

function headOf(name, label) {
  const sorted = name === view.sort;
  const onclick = () => {
    change({ sort: name, order: sorted && !view.order ? "lowest" : "" });
    table.querySelector(".sorted button").focus();
  };
  const ariaSort = sorted ? (view.order ? "ascending" : "descending") : null;
  return element("th", { className: classOf(name), ariaSort }, element("button", { type: "button", onclick }, label));
}

function fit() {
  table.classList.remove("narrow");
  table.classList.toggle("narrow", innerWidth < 800 || table.offsetWidth > document.querySelector("h1").offsetWidth);
}

// Sets the form from the fragment, and returns what it asks for that this study lacks.
function readView(given) {
  const lacking = [];
  view = {};
  for (const field of fields) {
    const value = given.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    if (field.options && field.selectedIndex < 0) {
      lacking.push(`${field.name} “${value}”`);
      field.value = "";
    }
    view[field.name] = field.value;
  }
  if (!view.rule && view.sort === "rule") view.sort = fields.sort.value = "";
  fields.sort.querySelector("[value=rule]").disabled = !view.rule;
  fields.order.disabled = !view.sort;
  return lacking;
}

function show() {
  const { size, noun, pageOf } = list;
  const given = new URLSearchParams(location.hash.slice(1));
  const lacking = readView(given);
  const columns = { ...(view.rule && { rule: ruleColumn() }), ...data.sorts };
  const notice = lacking.length ? [`This study has no ${lacking.join(" and no ")}, so the list ignores that.`] : [];
  shown = rowsShown(columns);

  const open = given.get("open");
  let place = given.has("at") ? shown.indexOf(list.positionOf(given.get("at"))) : -1;
  if (place >= 0 && open === "next" && place + 1 === shown.length) {
    notice.push(`That was the last ${noun} of this list.`);
  } else if (place >= 0 && open) {
    if (open === "next") place++;
    // Replacing keeps this step out of the history, so that the browser's Back works.
    if (pageOf(shown[place])) return location.replace(pageOf(shown[place]));
    if (open === "next") notice.push(`This is the next ${noun}. `);
    const later = shown.subarray(place).find(pageOf);
    if (later !== undefined) notice.push(element("a", { href: pageOf(later) }, `Go to the next ${noun} that has a page`));
  }

  const last = Math.max(1, Math.ceil(shown.length / ROWS));
  page = place >= 0 ? Math.floor(place / ROWS) + 1 : Math.min(Math.max(parseInt(given.get("page")) || 1, 1), last);
  const rows = Array.from(shown.subarray((page - 1) * ROWS, page * ROWS), (position) => rowOf(position, columns));
  table.tHead.rows[0].replaceChildren(...list.heads(), ...Object.entries(columns).map(([name, { label }]) => headOf(name, label)));
  table.tBodies[0].replaceChildren(...rows);
  table.hidden = !rows.length;
  fit();
  byId("count").textContent = `${shown.length < size ? `${counted(shown.length)} of ` : ""}${counted(size)} ${noun}${size === 1 ? "" : "s"}`;
  byId("clear").hidden = shown.length === size;
  byId("pager").hidden = last === 1;
  byId("pager").children[1].textContent = `Page ${counted(page)} of ${counted(last)}`;
  byId("earlier").disabled = page === 1;
  byId("later").disabled = page === last;
  noticeBox.replaceChildren(...notice);
  noticeBox.hidden = !notice.length;
  document.forms[0].after(noticeBox);
  if (place >= 0) point(rows[place % ROWS], open);
}

// Marks a row and gives it the focus. After a step that led to no page, the row has the notice.
function point(row, open) {
  row.classList.add("current");
  if (open) row.cells[0].append(noticeBox);
  if (open) row.querySelector("details")?.toggleAttribute("open", true);
  row.querySelector("a, summary").focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

function change(more) {
  history.replaceState(null, "", fragment(more));
  show();
}

function turn(by) {
  change({ page: page + by });
  table.tBodies[0].querySelector("a, summary").focus({ preventScroll: true });
  byId("count").scrollIntoView();
}

function explore(rows) {
  list = rows;
  document.forms[0].oninput = ({ target }) => change({ [target.name]: target.value });
  document.forms[0].onsubmit = (event) => event.preventDefault();
  byId("earlier").onclick = () => turn(-1);
  byId("later").onclick = () => turn(1);
  byId("clear").onclick = (event) => {
    event.preventDefault();
    const filters = Object.keys(view).filter((name) => name !== "sort" && name !== "order");
    change(Object.fromEntries(filters.map((name) => [name, ""])));
    fields.search.focus();
  };
  addEventListener("hashchange", show);
  addEventListener("resize", fit);
  show();
}
