const byId = (id) => document.getElementById(id);
const player = document.querySelector("audio");
const button = document.querySelector("button");

function element(kind, text) {
  return Object.assign(document.createElement(kind), { textContent: text, dir: "auto" });
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${byId("key").value}` };
  const response = await fetch(`v1/audio/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401) byId("key-label").hidden = false;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

async function speak() {
  const word = byId("word").value.trim();
  const respelling = byId("respelling").value.trim();
  const respellings = word && respelling ? { [word]: respelling } : {};
  const body = { input: byId("text").value, voice: byId("voice").value, respellings };
  const { sentences, left_out } = await (await post("phonemes", body)).json();
  byId("phonemes").replaceChildren(...sentences.flatMap((row) => [element("dt", row.text), element("dd", row.phonemes)]));
  byId("entry").textContent = `${word} = ${respelling}`;
  byId("keep").hidden = !(word && respelling);
  if (left_out.length) byId("problem").textContent = `These can't be read, and are left out: ${left_out.join(", ")}`;
  const audio = await (await post("speech", body)).blob();
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(audio);
  await player.play();
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("problem").textContent = "";
  button.disabled = true;
  speak()
    .catch((error) => (byId("problem").textContent = error.message))
    .finally(() => (button.disabled = false));
});

fetch("v1/audio/voices")
  .then((response) => response.json())
  .then(({ voices }) => byId("voice").append(...voices.map((voice) => new Option(`${voice.name} (${voice.language})`, voice.id))));
