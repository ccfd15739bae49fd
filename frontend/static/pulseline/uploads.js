const form = document.querySelector("form[data-upload-to]");
const input = form.querySelector("input[type=file]");
const state = document.querySelector("#sending");
// The server takes 100 files in a request.
const BATCH_FILES = 90;
const BATCH_BYTES = 100 * 2 ** 20;
// Strava's and OpenData's lists describe the other files, so they go with every batch.
const isCatalogue = (file) => /^(activities\.csv|\{?[0-9a-f-]{36}\}?\.json)$/.test(file.name);
let queue = Promise.resolve();
let unsent = 0;

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((found, failed) => entry.file(found, failed))];
  const reader = entry.createReader();
  const files = [];
  for (let page; (page = await new Promise((found, failed) => reader.readEntries(found, failed))).length; ) {
    files.push((await Promise.all(page.map(filesIn))).flat());
  }
  return files.flat();
}

function batchesOf(files) {
  const catalogues = files.filter(isCatalogue).slice(0, 100 - BATCH_FILES);
  const batches = [];
  let bytes = Infinity;
  for (const file of files.filter((one) => !catalogues.includes(one))) {
    if (bytes + file.size > BATCH_BYTES || batches.at(-1).length === BATCH_FILES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1).push(file);
    bytes += file.size;
  }
  return batches.length ? batches.map((batch) => [...batch, ...catalogues]) : [catalogues];
}

const bytesOf = (files) => files.reduce((sum, file) => sum + file.size, 0);

function post(batch, fields, onProgress) {
  const limit = Number(form.dataset.maxBytes);
  if (bytesOf(batch) > limit) throw new Error(`It is larger than the limit of ${(limit / 2 ** 20).toLocaleString()} MB.`);
  const body = new FormData();
  for (const name of ["sport", "start_time"]) if (fields.get(name)) body.append(name, fields.get(name));
  for (const file of batch) body.append("file", file);
  return new Promise((done, failed) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.dataset.uploadTo);
    request.setRequestHeader("X-CSRFToken", fields.get("csrfmiddlewaretoken"));
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => {
      const reason = Object.values(request.response ?? {}).flat().join(" ");
      request.status === 202 ? done() : failed(new Error(reason || "The connection failed. Try again."));
    };
    request.send(body);
  });
}

function complain(text) {
  state.after(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text }));
}

async function sendAll(files, fields) {
  const batches = batchesOf(files);
  if (batches.length > 1 && files.some((file) => file.name === "pulseline-athlete.json")) {
    return complain("This is an unpacked export, which must arrive in one piece. Upload its zip, or zip the folder again.");
  }
  const bar = Object.assign(state.querySelector("progress"), { max: bytesOf(batches.flat()) || 1, value: 0 });
  state.querySelector("span").textContent = `Sending ${files.length.toLocaleString()} file${files.length === 1 ? "" : "s"}. Keep this page open.`;
  state.hidden = false;
  let sentBytes = 0;
  for (const batch of batches) {
    try {
      await post(batch, fields, (share) => (bar.value = sentBytes + share * bytesOf(batch)));
      htmx.trigger("#uploads", "sent");
    } catch (error) {
      complain(`Not sent: ${batch.map((file) => file.name).join(", ")}. ${error.message}`);
    }
    sentBytes += bytesOf(batch);
  }
  state.hidden = true;
}

function send(found) {
  const fields = new FormData(form);
  unsent += 1;
  queue = queue
    .then(async () => {
      const files = (await found).filter((file) => !file.name.startsWith("."));
      files.length ? await sendAll(files, fields) : complain("There are no files in that.");
    })
    .catch((error) => complain(`The files could not be read: ${error.message}`))
    .finally(() => (unsent -= 1));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send([...input.files]);
  input.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
    send(Promise.all(found).then((lists) => lists.flat()));
  });
}
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
