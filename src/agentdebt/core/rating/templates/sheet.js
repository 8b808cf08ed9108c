// A sheet as text, and back. A row is an object with a cell for each column's name.

function sheetOf(rows, columns) {
  const lines = rows.map((row) => columns.map((name) => asCell(row[name])).join());
  return `\ufeff${[columns.join(), ...lines, ""].join("\r\n")}`;
}

// The apostrophe keeps a spreadsheet from running a cell as a formula.
function asCell(text) {
  const safe = text.replace(/^(?=[=+\-@\t])/, "'");
  return /^[\w-]*$/.test(safe) ? safe : `"${safe.replaceAll('"', '""')}"`;
}

// The rows below each line that names the columns `case` and `answer`. Joined sheets have several.
function rowsOf(sheet, columns) {
  for (const separator of ",;\t|") {
    const rows = [];
    let names;
    for (const cells of cellsOf(sheet, separator)) {
      const lower = cells.map((cell) => cell.toLowerCase());
      if (lower.includes("case") && lower.includes("answer")) names = lower;
      else if (names) rows.push(columns.map((name) => [name, cells[names.indexOf(name)] ?? ""]));
    }
    if (names) return rows.map(Object.fromEntries);
  }
  return [];
}

function cellsOf(sheet, separator) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)")?(.*?)([${separator}]|\r\n?|\n|$)`, "gs");
  const lines = [[]];
  for (const [, quoted = "", plain, end] of sheet.matchAll(cell)) {
    const text = (quoted.replaceAll('""', '"') + plain).replaceAll(/\s+/g, " ").trim();
    lines.at(-1).push(text.replace(/^'(?=[=+\-@])|^nan$/, ""));
    if (end !== separator) lines.push([]);
  }
  return lines;
}
