// A stand-in for JATOS's own jatos.js, with its habits: an append is tried six times and then dropped, and one whose
// reply is lost is sent again. `onLoad` comes even if nothing could be loaded. The real one hears of the batch session
// over a web socket, and this one asks; to both it looks empty while it cannot be reached.

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const CLOSED = { version: null, data: {} };
let batch = CLOSED;

async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
  if (!response.ok) throw `POST to ${path} failed: ${response.status}, ${response.statusText}`;
  return response;
}

async function readBatch() {
  batch = await ask("batch").then(
    (response) => response.json(),
    () => CLOSED,
  );
}

window.jatos = {
  workerType: "GeneralMultiple",
  async onLoad(callback) {
    try {
      jatos.urlQueryParameters = await (await ask("init")).json();
      jatos.studyCode = "GwtCkuCY4bM";
      await readBatch();
    } catch (error) {
      console.warn(error);
    }
    callback();
  },
  async appendResultData(data) {
    for (let tries = 1; ; tries++) {
      try {
        return await ask("resultData", data);
      } catch (error) {
        if (tries === 6 || String(error).includes("413")) throw error;
        await pause(50);
      }
    }
  },
  batchSession: {
    getAll: () => structuredClone(batch.data),
    set: (name, value) => ask("batch", JSON.stringify({ version: batch.version, name, value })).finally(readBatch),
  },
  endStudy: () => jatos.endStudyAndRedirect("/end-page"),
  endStudyAndRedirect: (link) => ask("end", "").then(() => location.assign(link)),
};
