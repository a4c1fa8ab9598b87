// Holds a port to the service worker. Connecting again after it stops is what restarts it.

function holdWorker() {
  chrome.runtime.connect().onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(holdWorker, 100);
  });
}

holdWorker();

/** A service worker cannot start a thread. @param {MessageEvent} message */
navigator.serviceWorker.onmessage = ({ data, ports }) => {
  const thread = new Worker("pdf.js");
  thread.postMessage(data, [...ports, ...data.parts]);
  setTimeout(() => thread.terminate(), data.limitMs);
};
