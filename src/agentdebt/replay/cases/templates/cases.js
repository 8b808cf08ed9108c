// The explorer's rows are cases, as in case_list.py. One is named PROJECT/ISSUE/MODEL.
const { models, issues, titles } = data;
const projects = data.projects.flatMap(([name, tasks]) => Array(tasks).fill(name));
const pages = new Set(data.pages);
const search = searcher(() => issues.map((issue, task) => `${issue} ${titles[task]}`));

const taskOf = (position) => Math.floor(position / models.length);
const modelOf = (position) => models[position % models.length];
const nameOf = (position) => `${projects[taskOf(position)]}/${issues[taskOf(position)]}/${modelOf(position)}`;
const pageOf = (position) => pages.has(position) && `pages/${nameOf(position)}.html${fragment({ at: nameOf(position) })}`;

function positionOf(name) {
  const [project, issue, model] = name.split("/");
  const task = issues.findIndex((own, at) => own === issue && projects[at] === project);
  return task < 0 || !models.includes(model) ? -1 : task * models.length + models.indexOf(model);
}

// It keeps the cases that `CaseList.shown_by` does.
function keeper() {
  const isFound = search();
  const tasks = projects.map((project, task) => (!view.project || project === view.project) && isFound(task));
  const wanted = data.failing[view.verdict] ?? [view.verdict];
  const verdicts = data.verdict.names.map((name) => !view.verdict || wanted.includes(name));
  return (position) => tasks[taskOf(position)] && (!view.model || modelOf(position) === view.model) && verdicts[data.verdict.digits[position]];
}

function titleOf(position) {
  const task = taskOf(position);
  const title = element("bdi", {}, titles[task] || issues[task]);
  if (pages.has(position)) return element("a", { href: pageOf(position) }, title);
  const file = `results/projects/${projects[task]}/cases/${issues[task]}/${modelOf(position)}.html`;
  return element(
    "details",
    {},
    element("summary", {}, title),
    element("p", {}, "This case has no page in this list. Run this with your study's file, and open the file that it names:"),
    element("code", {}, `agentdebt run STUDY.yaml ${file}`),
  );
}

function cellsOf(position) {
  const task = taskOf(position);
  const [status, verdict] = [data.status, data.verdict].map((own) => own.labels[own.digits[position]]);
  const remarks = [data.status.names[data.status.digits[position]] === "applied" ? "" : status, verdict];
  if (data.kinds.counted[position] === "0") remarks.push(data.repetitions.includes(modelOf(position)) ? "repetition" : "not counted");
  const place = `${projects[task]} · ${issues[task]}${pages.has(position) ? "" : " · page on request"}`;
  return [
    element("th", { scope: "row" }, titleOf(position), element("small", {}, place)),
    element("td", { className: "patch" }, element("span", {}, modelOf(position)), element("small", {}, remarks.filter(Boolean).join(" · "))),
  ];
}

const heads = () => [element("th", {}, "Issue"), element("th", { className: "patch" }, "Model's patch")];
explore({ size: issues.length * models.length, noun: "case", positionOf, keeper, heads, cellsOf, pageOf });
