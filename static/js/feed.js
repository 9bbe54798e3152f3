// Follows the consultation at an address. After any doubt, it starts again from a snapshot.

const SILENCE_MS = 15000; // Three missed heartbeats.
const RETRY_MS = 1500;

export function follow(address, { onSnapshot, onDeltas, onReachable, onGone }) {
  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${address}socket/`);
    let watchdog = setTimeout(drop, SILENCE_MS);

    function drop() {
      clearTimeout(watchdog);
      socket.onmessage = socket.onclose = null;
      socket.close();
      recover();
    }

    socket.onclose = drop;
    socket.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(drop, SILENCE_MS);
      onReachable(true);
      const message = JSON.parse(data);
      if (message.type === "snapshot") onSnapshot(message);
      else if (!onDeltas(message.deltas)) drop();
    };
  }

  // Plain HTTP can say why the socket closed, and keeps the page moving where sockets are blocked.
  async function recover() {
    try {
      const response = await fetch(`${address}snapshot/`, { redirect: "manual", signal: AbortSignal.timeout(SILENCE_MS) });
      const deletedOrSignedOut = response.status === 404 || response.type === "opaqueredirect";
      if (deletedOrSignedOut) return onGone();
      onSnapshot(await response.json());
      onReachable(true);
    } catch {
      onReachable(false);
    }
    setTimeout(connect, RETRY_MS * (0.5 + Math.random()));
  }

  connect();
}
