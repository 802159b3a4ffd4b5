const token = new URLSearchParams(location.search).get("token");
const element = (id) => document.getElementById(id);
const say = (id, text) => { element(id).textContent = text; };
const place = (id, [pan, tilt]) => element(id).setAttribute("transform", `translate(${-pan} ${-tilt})`);
let shown = null;

function ask(path, values = {}, method = "POST") {
  const query = new URLSearchParams({ token, ...values });
  return fetch(`${path}?${query}`, { method, signal: AbortSignal.timeout(3000) });
}

function warn(text) {
  say("notice", text);
  element("notice").hidden = !text;
}

function order(name, values) {
  ask(name, values).catch(() => warn("The order did not arrive."));
}

function ring([x, y], r, kind = "") {
  const circle = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  const attributes = { cx: `${100 * x}%`, cy: `${100 * y}%`, r, class: kind };
  for (const [name, value] of Object.entries(attributes)) circle.setAttribute(name, value);
  return circle;
}

function show(state) {
  shown = state;
  element("picture").src = state.picture;
  element("saliency").hidden = !state.saliency;
  if (state.saliency) element("saliency").src = state.saliency;
  element("rings").replaceChildren(
    ...state.candidates.map((at) => ring(at, 9)),
    ring(state.gaze, 22, "rim"),
    ring(state.gaze, 22, `gaze ${state.mode}`),
  );
  element("mode").className = `mode ${state.mode}`;
  say("mode", state.mode);
  say("reason", state.reason);
  state.probabilities.forEach((probability, index) => {
    const share = `${Math.round(100 * probability)}%`;
    document.querySelectorAll(".bars i")[index].style.width = share;
    document.querySelectorAll(".bars output")[index].textContent = share;
  });
  for (const button of document.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.name === state.order);
  }
  place("view", state.pose_deg);
  place("command", state.command_deg);
  say("pose", `Pan ${state.pose_deg[0].toFixed(1)}°, tilt ${state.pose_deg[1].toFixed(1)}°`);
  say("events", state.events.join("\n"));
  say("time", `${state.t.toFixed(1)} s`);
  say("rate", `${state.loop_hz.toFixed(0)} Hz`);
  say("delay", `${state.delay_ms.toFixed(0)} ms`);
  say("link", state.fault ? "fault" : state.link_errors ? `${state.link_errors} errors` : "good");
  say("overruns", state.overruns);
  say("commands", state.commands_sent.toLocaleString());
  warn(state.fault);
}

// One request at a time: a slow link shows fewer pictures, never older ones.
async function watch() {
  let pause = 70;
  try {
    const state = document.hidden ? null : await (await ask("state", {}, "GET")).json();
    if (state) show(state);
    document.body.className = "";
  } catch {
    warn("The run has ended, or cannot be reached.");
    document.body.className = "stale";
    pause = 1000;
  }
  setTimeout(watch, pause);
}

element("camera").onclick = ({ offsetX, offsetY, target }) => {
  if (!shown) return;
  const [pan_deg, tilt_deg] = shown.frame_pose_deg;
  order("look", { pan_deg, tilt_deg, x: offsetX / target.clientWidth, y: offsetY / target.clientHeight });
};
element("range").onclick = ({ clientX, clientY, currentTarget }) => {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM().inverse());
  order("look", { pan_deg: -x, tilt_deg: -y });
};
for (const button of document.querySelectorAll("button")) button.onclick = () => order(button.name);
watch();
