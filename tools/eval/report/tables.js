// The table of means and the table of pictures, both sorted by their headings.
"use strict";

const naturally = new Intl.Collator(undefined, { numeric: true });

// A column has a title, a value(item) to sort by and a cell(item). `descends` starts it at the top.
class SortableTable {
  constructor(table) {
    this.table = table;
    this.order = null; // {title, descending}, which outlasts a change of data
  }

  show(columns, items) {
    this.columns = columns;
    this.rows = new Map(
      items.map((item) => [item, element("tr", {}, ...columns.map((column) => column.cell(item)))]),
    );
    this.headings = columns.map((column) =>
      element("th", { scope: "col" }, element("button", { click: () => this.sortBy(column) }, column.title)),
    );
    this.body = element("tbody");
    this.table.replaceChildren(element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.arrange();
  }

  sortBy({ title, descends }) {
    const again = this.order?.title === title;
    this.order = { title, descending: again ? !this.order.descending : Boolean(descends) };
    this.arrange();
  }

  // What has no figure goes last either way.
  arrange() {
    const index = this.columns.findIndex((column) => column.title === this.order?.title);
    const items = [...this.rows.keys()];
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    if (index >= 0) {
      const sign = this.order.descending ? -1 : 1;
      items.sort((first, second) => {
        const [a, b] = [first, second].map(this.columns[index].value);
        if (typeof a === "string") return sign * naturally.compare(a, b);
        return Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b));
      });
      this.headings[index].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
    }
    for (const item of items) this.body.append(this.rows.get(item));
  }

  mark(isCurrent) {
    for (const [item, row] of this.rows) row.classList.toggle("current", isCurrent(item));
  }
}

// `choose(item)` gives what a click on the name does, if anything.
function nameColumn(title, nameOf, choose) {
  const cell = (item) => {
    const name = nameOf(item);
    const click = choose(item);
    return element("td", { title: name }, click ? element("button", { click }, name) : name);
  };
  return { title, value: nameOf, cell };
}

function figureCell(row, column, best) {
  const value = figure(row, column);
  return element("td", { class: value === best ? "best" : undefined }, written(value, column));
}

function summaryColumns(group, chooseMethod) {
  const figures = [...results.metrics, ...costs].map((column, index) => {
    const best = bestOf(group.summary.map((row) => figure(row, column)), column);
    return {
      title: column.title,
      descends: column.higher_is_better,
      value: (row) => figure(row, column),
      cell: (row) =>
        row.error && index === 0
          ? element("td", { class: "failed" }, row.error)
          : figureCell(row, column, costs.includes(column) ? NaN : best),
    };
  });
  return [nameColumn("Method", (row) => row.method, chooseMethod), ...figures];
}

function detailColumns(group, metric, choosePicture) {
  const scores = group.summary.map(({ method }) => ({
    title: method,
    descends: metric.higher_is_better,
    value: (picture) => figure(picture.rows.get(method), metric),
    cell: (picture) => {
      const row = picture.rows.get(method);
      if (row?.error) {
        const why = element("details", {}, element("summary", {}, "failed"), String(row.error));
        return element("td", { class: "failed" }, why);
      }
      const rivals = [...picture.rows.values()].map((rival) => figure(rival, metric));
      return figureCell(row, metric, bestOf(rivals, metric));
    },
  }));
  return [nameColumn("Picture", (picture) => picture.name, choosePicture), ...scores];
}
