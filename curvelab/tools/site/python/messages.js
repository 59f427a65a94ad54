// What passes between a busy Python and the page: a request to stop comes in, and output goes out.

const POLL_INTERVAL = 200; // ms
const OUTPUT_LIMIT = 200_000; // characters that one run may show. An endless loop has no limit of its own
const DISPLAY_SIZE = 200; // what a picture or a table counts for
const CUT = "\n[The rest of this output is not shown. If the cell does not end, press the stop button, ■.]\n";
const SIGINT = 2;

// A busy worker hears no message, and a plain file server allows no shared memory. But the worker
// can ask whether a blob is still there, so the page revokes one to say "stop".
let stopFlag = null;
let nextPoll = 0;
addEventListener("message", ({ data }) => {
  stopFlag = data?.curvelab?.stopFlag ?? stopFlag;
  nextPoll = Date.now() + POLL_INTERVAL; // so that a quick task never asks
});

// The bytes at an address, or undefined. A worker is allowed to block.
export function getNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

// Python reads this as it runs, and takes the number for a signal.
export const interruptBuffer = {
  get 0() {
    if (Date.now() < nextPoll) return 0;
    nextPoll = Date.now() + POLL_INTERVAL;
    flushText();
    return stopFlag && !getNow(stopFlag) ? SIGINT : 0;
  },
  set 0(_) {},
};

const post = self.postMessage.bind(self);
let heldText = null; // a message of printed text, which later text may join
let run = { id: null, shown: 0, lines: 0 };

function flushText() {
  if (heldText) post({ _kernelMessage: heldText });
  heldText = null;
}

// A message for each write would freeze the page. After the first few, text goes at each poll.
function postText(message) {
  if (heldText?.bundle.name !== message.bundle.name) flushText();
  if (heldText) heldText.bundle.text += message.bundle.text;
  else heldText = message;
  if (run.lines < 20) flushText();
  if (message.bundle.text.includes("\n")) run.lines++;
}

// Call back once, when Python has sent nothing for this long and is not busy.
let lastSent = 0;
export function whenIdle(milliseconds, callback) {
  setTimeout(() => (Date.now() - lastSent < milliseconds ? whenIdle(milliseconds, callback) : callback()), milliseconds / 5);
}

self.postMessage = (data, ...rest) => {
  lastSent = Date.now();
  const message = data?._kernelMessage;
  // Pyodide turns None into undefined, which JSON leaves out, so a widget could not be set to None.
  if (message?.content) message.content = JSON.parse(JSON.stringify(message.content, (_, value) => value ?? null));
  if (["stream", "display_data", "update_display_data", "clear_output"].includes(message?.type)) {
    if (run.id !== message.parentHeader.msg_id) run = { id: message.parentHeader.msg_id, shown: 0, lines: 0 };
    if (run.shown > OUTPUT_LIMIT) return;
    run.shown += message.bundle.text?.length ?? DISPLAY_SIZE;
    if (message.type === "stream") postText(message);
    else {
      flushText();
      post(data);
    }
    if (run.shown > OUTPUT_LIMIT) postText({ ...message, type: "stream", bundle: { name: "stderr", text: CUT } });
    return;
  }
  flushText();
  post(data, ...rest);
};
