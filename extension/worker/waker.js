// Holds a port to the service worker. Connecting again after it stops is what restarts it.

function holdWorker() {
  chrome.runtime.connect().onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(holdWorker, 100);
  });
}

holdWorker();
