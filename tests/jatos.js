// A stand-in for JATOS's own jatos.js, with its habits: an append is tried six times and then dropped, and one whose
// reply is lost is sent again. The real one hears of the batch session over a web socket, and this one asks.

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let batch = { version: 0, data: {} };

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body });
  if (!response.ok) throw new Error(response.status);
}

async function readBatch() {
  batch = await (await fetch("batch")).json();
}

window.jatos = {
  workerType: "GeneralMultiple",
  async onLoad(callback) {
    jatos.urlQueryParameters = await (await fetch("init")).json();
    await readBatch();
    callback();
  },
  async appendResultData(data) {
    for (let tries = 1; ; tries++) {
      try {
        return await post("resultData", data);
      } catch (error) {
        if (tries === 6) throw error;
        await pause(50);
      }
    }
  },
  batchSession: {
    getAll: () => structuredClone(batch.data),
    set: (name, value) => post("batch", JSON.stringify({ version: batch.version, name, value })).finally(readBatch),
  },
  endStudy: () => jatos.endStudyAndRedirect("/end-page"),
  endStudyAndRedirect: (link) => post("end", "").then(() => location.assign(link)),
};
