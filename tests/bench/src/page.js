// The body of a WebDriver script, which is given `name`, `argument`, `launched` and `done`.
// A time ends with the frame that shows the result.

const find = (selector) => document.querySelector(selector);
const withText = (selector, text) =>
  [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const clusters = async () => {
  const request = { command: "cluster_list", args: { query: {} } };
  return (await window.__TAURI_INTERNALS__.invoke("call", { request })).items;
};

// The app starts with each cluster's stored status, which does not count.
const isFresh = ({ status }) =>
  status?.health === "healthy" && Date.parse(status.checkedAt) > launched && status.pods.requested !== null;

async function painted(holds, since) {
  while (!holds()) await pause(4);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (Date.now() - since) / 1000;
}

const firstRow = () => withText("[role=grid] [role=row][aria-rowindex]", "app-")?.textContent;
const shows = (rows) => firstRow() && find(`[role=grid][aria-busy=false][aria-rowcount="${rows + 1}"]`);

function type(text) {
  const input = find("input[aria-label='Filter rows']");
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

const steps = {
  empty: async () => [await painted(() => find("h1"), launched)],

  async fleet(live) {
    const first = await painted(() => find("tr.clickable"), launched);
    while ((await clusters()).filter(isFresh).length < live) await pause(100);
    return [first, await painted(() => true, launched)];
  },

  async load(pods) {
    await painted(() => find("tr.clickable"));
    const isCounted = (cluster) => isFresh(cluster) && cluster.status.pods.requested === pods;
    while (!(await clusters()).some(isCounted)) await pause(100);
    const counted = (Date.now() - launched) / 1000;
    find("tr.clickable").click();
    await painted(() => withText("[role=tab]", "Resources"));
    await pause(1000);
    const started = Date.now();
    withText("[role=tab]", "Resources").dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
    return [await painted(firstRow, started), await painted(() => shows(pods), started), counted];
  },

  async sort(pods) {
    const times = [];
    for (const title of ["RESTARTS", "RESTARTS", "AGE", "STATUS", "NAME", "NAME"]) {
      const header = () =>
        [...document.querySelectorAll("[role=columnheader]")].find(
          (element) => element.textContent.trim().toUpperCase() === title,
        );
      const before = header().getAttribute("aria-sort");
      const started = Date.now();
      header().querySelector("button").click();
      times.push(await painted(() => header().getAttribute("aria-sort") !== before && shows(pods), started));
      await pause(300);
    }
    return times;
  },

  async filter(cases) {
    const times = [];
    for (const [text, rows] of cases) {
      const started = Date.now();
      type(text);
      times.push(await painted(() => shows(rows), started));
      await pause(300);
    }
    return times;
  },

  async see(text) {
    type(text);
    return [await painted(() => shows(1), Date.now())];
  },
};

steps[name](argument).then(done, (error) => done(String(error)));
