// The explorer's rows are changes, as in change_list.py. One is named by its repository and commit,
// since a number may occur twice in a history. One that has not landed is named as in `shop #12`.
const { names, titles, places } = data;
const textOf = ({ codes, texts }, at) => texts[codes[at]];
const search = searcher(() => names.map((name, at) => `${name} ${data.commit[at]} ${titles[at]}`));
const positionOf = (given) => names.findIndex((name, at) => `${textOf(data.repository, at)} ${data.commit[at] || name}` === given);

// The places of a change's smells and violations, in the files that the view asks for.
function placesOf(position) {
  const found = [];
  for (let at = places.starts[position]; at < places.starts[position + 1]; at++) {
    if (textOf(places.path, at).includes(view.file)) found.push(at);
  }
  return found;
}

function keeper() {
  const isFound = search();
  const has = (name, position) => !view[name] || textOf(data[name], position) === view[name];
  return (position) => has("cohort", position) && has("repository", position) && isFound(position) && (!view.file || placesOf(position).length > 0);
}

function detailsOf(position) {
  const [base, commit, revert, other] = ["base", "commit", "reverted_by", "marked_by"].map((name) => data[name][position]);
  const say = (...parts) => element("p", {}, ...parts);
  const all = placesOf(position).filter((at) => !view.rule || view.rule.endsWith(`/${textOf(places.rule, at)}`));
  const lines = all.slice(0, MOST_PLACES).map((at) => {
    const place = element("bdi", {}, `${textOf(places.path, at)}:${places.line[at] || 1}`);
    return say(element("b", {}, textOf(places.rule, at)), places.added[at] === "1" ? " was added at " : " is at ", place);
  });
  if (all.length > MOST_PLACES) lines.push(say(`There are ${counted(all.length - MOST_PLACES)} more.`));
  if (revert) lines.push(say(`It was reverted by ${revert}.`));
  else if (other) lines.push(say(`${other} reverts other work in its most changed file.`));
  const why = data.statuses[textOf(data.status, position)];
  if (why) lines.push(say(`Its debt is not compared: ${why}.`));
  const github = data.github[textOf(data.repository, position)];
  const address = names[position].startsWith("#") ? `pull/${names[position].slice(1)}` : `commit/${commit}`;
  if (github) lines.push(say(element("a", { href: `https://github.com/${github}/${address}` }, "Open it at GitHub")));
  if (base) lines.push(say("To see its debt by method, run this in a clone:"), element("code", {}, `agentdebt debt ${base}..${commit}`));
  return lines;
}

function cellsOf(position) {
  const summary = element("summary", {}, element("bdi", {}, titles[position] || names[position]));
  const place = [textOf(data.repository, position), names[position], data.days[position]].filter(Boolean).join(" · ");
  const remarks = Object.entries({ lone: "lone commit", reverted: "reverted" }).filter(([kind]) => data.kinds[kind][position] === "1");
  return [
    element("th", { scope: "row" }, element("details", {}, summary, ...detailsOf(position)), element("small", {}, place)),
    element("td", { className: "patch" }, element("span", {}, textOf(data.cohort, position)), element("small", {}, remarks.map(([, words]) => words).join(" · "))),
  ];
}

const heads = () => [element("th", {}, "Change"), element("th", { className: "patch" }, "Cohort")];
explore({ size: names.length, noun: "change", positionOf, keeper, heads, cellsOf, pageOf: () => false });
